#include "cudacheck/core/lists.hpp"
#include "cudacheck/matrix/rules/rules.hpp"

namespace cudacheck {

const FrameworkBuild* table_build(const InstalledFramework& installed, const System& system, const Tables& tables) {
    if (!installed.version || !installed.stock_wheel || installed.version->is_prerelease() || installed.lacks_cuda()) {
        return nullptr;
    }
    const FrameworkTable& table = framework_table(tables, installed.framework);
    if (const FrameworkBuild* named =
            table.find(*installed.version, installed.build, family_of(system), arch_of(system))) {
        return named;
    }
    // Without a build's name, the CUDA version tells builds apart; without that, it came from the default index.
    const FrameworkBuild* found = nullptr;
    for (const FrameworkBuild& build : table.builds) {
        if (!build.is_for(system) || !installed.version->starts_with(build.version)) {
            continue;
        }
        const bool same_cuda =
            installed.cuda && (installed.cuda->starts_with(build.cuda) || build.cuda.starts_with(*installed.cuda));
        if (same_cuda || (!installed.cuda && installed.build.empty() && build.is_default)) {
            found = &build;
        }
    }
    return found;
}

const FrameworkBuild* table_build(const FrameworkChoice& choice, const System& system, const Tables& tables) {
    const FrameworkTable& table = framework_table(tables, choice.framework);
    if (choice.from_conda) {
        return find_first(table.conda_builds, [&](const FrameworkBuild& build) {
            return build.is_for(system) && build.version == choice.version && build.build == choice.build;
        });
    }
    return table.find(choice.version, choice.build, family_of(system), arch_of(system));
}

BuildTraits traits_of(const FrameworkBuild& build) {
    const bool cudnn_is_fixed = build.libraries == FrameworkBuild::Libraries::Bundled && build.cudnn &&
                                !build.cudnn_accepted.allows({build.cudnn->major(), build.cudnn->minor() + 1});
    const bool cudnn_is_inside = build.framework.is_pytorch();
    return {.cuda = build.cuda,
            .code = build.code,
            .min_capability = build.min_capability,
            .compiles_at_run_time = build.compiles_at_run_time,
            .cudnn = cudnn_is_fixed || cudnn_is_inside ? build.cudnn : std::nullopt};
}

BuildTraits traits_of(const InstalledFramework& installed, const Machine& machine, const Tables& tables) {
    const FrameworkBuild* build = table_build(installed, machine.system, tables);
    BuildTraits traits = build != nullptr ? traits_of(*build) : BuildTraits{};
    if (installed.cuda && !(traits.cuda && traits.cuda->starts_with(*installed.cuda))) {
        traits.cuda = installed.cuda;
    }
    if (installed.code) {
        traits.code = installed.code;
    }
    traits.compiles_at_run_time = installed.framework.has(Trait::CompilesAtRunTime) || traits.compiles_at_run_time;
    const bool loads_cudnn = installed.cudnn || (build != nullptr && build->cudnn);
    if (traits.cuda && loads_cudnn) {
        if (const Package* wheel = machine.package(cudnn_wheel_name(*traits.cuda))) {
            traits.cudnn = wheel->version;
        }
    }
    return traits;
}

std::optional<Version> cudnn_floor(const InstalledFramework& installed, const Machine& machine, const Tables& tables) {
    if (!installed.cuda) {
        return std::nullopt;
    }
    const FrameworkBuild* row = table_build(installed, machine.system, tables);
    const std::string wheel = cudnn_wheel_name(*installed.cuda);
    std::vector<Constraint> constraints;
    for (const Package& package : machine.packages) {
        if (package.name != installed.distribution && !installed.framework.has_part(package.name)) {
            continue;
        }
        for (const auto* list : {&package.dependencies, &package.optional_dependencies}) {
            if (const Dependency* pin = find_named(*list, wheel)) {
                constraints.push_back(pin->constraint);
            }
        }
    }
    if (row != nullptr) {
        constraints.push_back(row->cudnn_accepted);
    }
    for (const Constraint& constraint : constraints) {
        for (const auto& [comparison, version] : constraint.clauses()) {
            if (comparison == Constraint::Operator::Equal || comparison == Constraint::Operator::AtLeast) {
                return version.series();
            }
        }
    }
    return row == nullptr && installed.cudnn ? std::optional(installed.cudnn->series()) : std::nullopt;
}

bool meets_cudnn_floor(const Version& cudnn, const Version& floor) {
    return cudnn.major() == floor.major() && (cudnn.size() == 1 || cudnn.series() >= floor);
}

} // namespace cudacheck
