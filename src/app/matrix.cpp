#include "cudacheck/app/matrix.hpp"

#include "cudacheck/app/machine_source.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

#include <fmt/core.h>

#include <array>

namespace cudacheck {
namespace {

constexpr Platform linux_pc{OsFamily::Linux, CpuArch::X86_64};
constexpr Platform linux_arm{OsFamily::Linux, CpuArch::Aarch64};
constexpr Platform windows_pc{OsFamily::Windows, CpuArch::X86_64};
constexpr std::array platforms{linux_pc, linux_arm, windows_pc};

Platform platform_for(const Context& context, const MatrixQuestion& question) {
    if (!question.platform) {
        if (context.host.is_windows()) {
            return windows_pc;
        }
        return context.host.identity().arch == CpuArch::Aarch64 ? linux_arm : linux_pc;
    }
    const Platform* named =
        find_first(platforms, [&](Platform one) { return iequals(platform_name(one), trim(*question.platform)); });
    if (named == nullptr) {
        reject_name("platform", *question.platform, platform_names());
    }
    return *named;
}

Version driver_named(std::string_view text, const Tables& tables) {
    const Driver driver = describe_driver(text, tables);
    if (!driver.version.is_present()) {
        throw InputError("--driver needs a version here; 'cudacheck plan --driver none' chooses one");
    }
    return *driver.version;
}

/// A major version alone means its newest series.
const ToolkitSeries& series_named(std::string_view text, const Tables& tables) {
    const auto cuda = Version::parse(trim(text));
    if (!cuda) {
        throw InputError(fmt::format("'{}' is not a CUDA version, such as 12.6", text));
    }
    const std::vector<ToolkitSeries>& all = tables.get<ToolkitTable>().series;
    std::vector<std::string> of_major;
    for (auto series = all.rbegin(); series != all.rend(); ++series) {
        if (series->cuda.starts_with(cuda->series())) {
            return *series;
        }
        if (series->cuda.major() == cuda->major()) {
            of_major.insert(of_major.begin(), series->cuda.str());
        }
    }
    const std::string known = of_major.empty() ? all.front().cuda.str() + " to " + all.back().cuda.str() //
                                               : join_prose(of_major);
    throw InputError(fmt::format("the tables know no CUDA toolkit {}, only {}", cuda->str(), known));
}

FrameworkSpec spec_named(std::string_view text, const Tables& tables) {
    FrameworkSpec spec = FrameworkSpec::parse(text, catalog_of(tables).frameworks);
    const std::vector<FrameworkBuild>& builds = framework_table(tables, spec.framework).builds;
    if (!any_of(builds, [&](const FrameworkBuild& build) { return spec.constraint.allows(build.version); })) {
        throw InputError(fmt::format("the tables know no release {}; they run from {} to {}", spec.str(),
                                     builds.front().version.str(), builds.back().version.str()));
    }
    return spec;
}

} // namespace

std::string platform_name(Platform platform) {
    return fmt::format("{}-{}", name_of(platform.os), name_of(platform.arch));
}

std::vector<std::string> platform_names() {
    return {platform_name(linux_pc), platform_name(linux_arm), platform_name(windows_pc)};
}

MatrixAnswer ask_matrix(const Context& context, const MatrixQuestion& question) {
    const std::array asked{question.gpu.has_value(), question.driver.has_value(), question.cuda.has_value(),
                           question.framework.has_value()};
    if (std::count(asked.begin(), asked.end(), true) > 1) {
        throw InputError("matrix takes one of --gpu, --driver, --cuda and --framework; 'cudacheck plan' combines them");
    }
    const Tables& tables = context.tables;
    MatrixAnswer answer{tables.updated(), platform_for(context, question), {}};
    if (question.gpu) {
        const Gpu gpu = describe_gpu(*question.gpu, tables);
        const ComputeCapability capability = gpu.capability.value();
        if (is_tegra(capability, tables) && !question.platform) {
            answer.platform = linux_arm;
        }
        answer.support = support_of_gpu(gpu.name, capability, answer.platform, tables);
    } else if (question.driver) {
        answer.support = support_of_driver(driver_named(*question.driver, tables), answer.platform, tables);
    } else if (question.cuda) {
        answer.support = support_of_toolkit(series_named(*question.cuda, tables), answer.platform, tables);
    } else if (question.framework) {
        answer.support = support_of_framework(spec_named(*question.framework, tables), answer.platform, tables);
    } else {
        answer.support = catalogue(answer.platform, tables);
    }
    return answer;
}

} // namespace cudacheck
