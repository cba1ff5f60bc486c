#include "cudacheck/core/lists.hpp"
#include "cudacheck/matrix/rules/rules.hpp"
#include "cudacheck/tables/gpus.hpp"
#include "cudacheck/tables/toolkits.hpp"

namespace cudacheck {
namespace {

/// Whether `version` lies between the first and last release that support a GPU. A short version stands for its
/// whole series, and is not judged when a bound falls inside that series.
Support within(const Version& version, const std::optional<Version>& first, const std::optional<Version>& last) {
    const auto splits = [&](const std::optional<Version>& bound) {
        return bound && bound->size() > version.size() && bound->starts_with(version) && *bound != version;
    };
    if (splits(first) || splits(last)) {
        return Support::Unknown;
    }
    if (first && !Constraint::at_least(*first).allows(version)) {
        return Support::TooOld;
    }
    return last && !Constraint(Constraint::Operator::AtMost, *last).allows(version) ? Support::Dropped
                                                                                    : Support::Supported;
}

Support listed_in(const std::vector<ComputeCapability>& targets, ComputeCapability gpu, Support by_dates) {
    if (has(targets, gpu)) {
        return Support::Supported;
    }
    if (by_dates == Support::Dropped || all_of(targets, [&](ComputeCapability target) { return gpu < target; })) {
        return Support::Dropped;
    }
    return Support::TooOld;
}

CompilerFit between(int value, std::optional<int> lowest, std::optional<int> highest) {
    if (lowest && value < *lowest) {
        return CompilerFit::TooOld;
    }
    if (!highest) {
        return CompilerFit::Unknown;
    }
    return value > *highest ? CompilerFit::TooNew : CompilerFit::Accepted;
}

bool standard_library_refuses(const Version& toolset, const Version& cuda, const ToolkitTable& table) {
    return any_of(table.msvc_floors, [&](const MsvcFloor& floor) {
        return floor.toolset <= toolset && within(cuda, floor.min_cuda, std::nullopt) == Support::TooOld;
    });
}

} // namespace

Support toolkit_supports(const Version& cuda, ComputeCapability gpu, const Tables& tables) {
    const Architecture* architecture = tables.get<ArchitectureTable>().find(gpu);
    const Support by_dates = architecture != nullptr
                                 ? within(cuda, architecture->first_toolkit, architecture->last_toolkit)
                                 : Support::Unknown;
    const auto& toolkits = tables.get<ToolkitTable>();
    const ToolkitSeries* series = cuda.size() > 1 ? toolkits.find(cuda) : nullptr;
    if (by_dates == Support::Unknown && series != nullptr && !series->targets.empty()) {
        return listed_in(series->targets, gpu, by_dates);
    }
    // A new major version drops GPUs, and `update` may learn of one without learning which.
    const bool knows_major = any_of(toolkits.series, [&](const ToolkitSeries& known) {
        return known.cuda.major() >= cuda.major() && !known.targets.empty();
    });
    const bool newer_than_tables = !knows_major || cuda.series() > toolkits.series.back().cuda;
    return newer_than_tables && by_dates == Support::Supported ? Support::Unknown : by_dates;
}

Support toolkit_supports(const Toolkit& toolkit, ComputeCapability gpu, const Tables& tables) {
    const Support by_tables = toolkit.version ? toolkit_supports(*toolkit.version, gpu, tables) : Support::Unknown;
    return toolkit.targets.empty() ? by_tables : listed_in(toolkit.targets, gpu, by_tables);
}

bool toolkit_code_runs_on(const Version& cuda, ComputeCapability gpu, const Tables& tables) {
    const Support own = toolkit_supports(cuda, gpu, tables);
    if (own != Support::TooOld) {
        return own != Support::Dropped;
    }
    return any_of(tables.get<ArchitectureTable>().architectures, [&](const Architecture& older) {
        return !older.tegra && sass_runs_on({older.capability}, gpu) &&
               toolkit_supports(cuda, older.capability, tables) == Support::Supported;
    });
}

Support cudnn_supports(const Version& cudnn, ComputeCapability gpu, const Tables& tables) {
    const Architecture* architecture = tables.get<ArchitectureTable>().find(gpu);
    return architecture != nullptr ? within(cudnn, architecture->first_cudnn, architecture->last_cudnn)
                                   : Support::Unknown;
}

bool cudnn_serves(const CudnnRelease& release, const Version& cuda) {
    const auto too_old = [&](const Version& oldest) { return oldest.major() == cuda.major() && cuda < oldest; };
    return any_of(release.cuda, [&](const Version& built) { return cuda.starts_with(built); }) &&
           !any_of(release.oldest_cuda, too_old);
}

bool accepts_cuda(const FrameworkBuild& build, const Version& cuda) {
    return cuda.major() == build.cuda.major() && build.cuda_accepted.allows(cuda);
}

CompilerFit compiler_fit(const Toolkit& toolkit, CompilerKind kind, const Version& compiler, const Tables& tables) {
    const auto& table = tables.get<ToolkitTable>();
    const ToolkitSeries* series = toolkit.version ? table.find(*toolkit.version) : nullptr;
    const CompilerLimits listed = series != nullptr ? series->limits : CompilerLimits{};
    const CompilerLimits own = toolkit.limits.value_or(listed);
    const auto limit = [&](std::optional<int> CompilerLimits::* bound) {
        return own.*bound ? own.*bound : listed.*bound;
    };
    if (kind == CompilerKind::Gcc) {
        return between(compiler.major(), own.gcc_min, limit(&CompilerLimits::gcc_max));
    }
    if (kind == CompilerKind::Clang) {
        return between(compiler.major(), own.clang_min, limit(&CompilerLimits::clang_max));
    }
    constexpr int msc_ver_of_toolset_14 = 1900;
    const CompilerFit fit = between(msc_ver_of_toolset_14 + compiler.minor(), limit(&CompilerLimits::msvc_min),
                                    limit(&CompilerLimits::msvc_max));
    const bool passes_nvcc = fit == CompilerFit::Accepted || fit == CompilerFit::Unknown;
    if (passes_nvcc && toolkit.version && standard_library_refuses({14, compiler.minor()}, *toolkit.version, table)) {
        return CompilerFit::RefusedByStandardLibrary;
    }
    return fit;
}

CompilerFit compiler_fit(const Toolkit& toolkit, const Compiler& compiler, const Tables& tables) {
    return compiler.version ? compiler_fit(toolkit, compiler.kind, *compiler.version, tables) : CompilerFit::Unknown;
}

bool may_accept(const Toolkit& toolkit, const Compiler& compiler, const Tables& tables) {
    const CompilerFit fit = compiler_fit(toolkit, compiler, tables);
    return fit == CompilerFit::Accepted || fit == CompilerFit::Unknown;
}

std::optional<Version> exceeded_glibc_limit(const Version& cuda, const System& system, const Tables& tables) {
    const ToolkitSeries* series = tables.get<ToolkitTable>().find(cuda);
    const bool exceeds = series != nullptr && series->glibc_max && system.glibc.is_present() &&
                         system.glibc->series() > *series->glibc_max;
    return exceeds ? series->glibc_max : std::nullopt;
}

} // namespace cudacheck
