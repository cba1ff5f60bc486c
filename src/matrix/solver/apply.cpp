#include "cudacheck/core/lists.hpp"
#include "matrix/solver/problem.hpp"

namespace cudacheck {
namespace {

void apply_compiler(Machine& machine, const CompilerChoice& choice) {
    for (Compiler& compiler : machine.compilers.items) {
        compiler.is_default = false;
    }
    machine.compilers.items.push_back(
        {.kind = choice.kind, .version = choice.version, .path = choice.path, .is_default = true});
}

void apply_toolkit(Machine& machine, const ToolkitChoice& choice, Method method) {
    Toolkit chosen = choice.installed.value_or(Toolkit{.version = choice.version, .nvcc = "nvcc"});
    chosen.active = !chosen.nvcc.empty() || chosen.active;
    chosen.loadable = true;
    std::erase_if(machine.toolkits.items,
                  [&](const Toolkit& other) { return choice.installed && other.path == chosen.path; });
    for (Toolkit& other : machine.toolkits.items) {
        other.active = false;
        other.named_by.clear();
    }
    machine.toolkits.items.insert(machine.toolkits.items.begin(), chosen);
    if (choice.compiler) {
        apply_compiler(machine, *choice.compiler);
    } else if (!choice.installed && (method == Method::Conda || method == Method::Docker) &&
               !machine.system.is_windows()) {
        apply_compiler(machine, {});
    }
}

void apply_cudnn(Machine& machine, const CudnnChoice& choice) {
    // The steps add `zlibwapi.dll` wherever it is needed and missing.
    machine.windows.zlibwapi = {};
    if (choice.installed) {
        for (Cudnn& cudnn : machine.cudnns.items) {
            cudnn.loadable = cudnn.version() == choice.version ? Fact(true) : cudnn.loadable;
        }
        return;
    }
    std::erase_if(machine.cudnns.items, [](const Cudnn& cudnn) { return cudnn.origin != Origin::Pip; });
    machine.cudnns.items.push_back({.header_version = choice.version,
                                    .library_version = choice.version,
                                    .cuda_major = choice.cuda_major,
                                    .loadable = true});
}

/// Installers keep a package that a requirement allows. For one that they bring, its lowest version stands in.
void meet(Machine& machine, const Dependency& requirement) {
    const Package* present = machine.package(requirement.name);
    if (present != nullptr && requirement.constraint.allows(present->version)) {
        return;
    }
    std::erase_if(machine.packages.items, [&](const Package& package) { return package.name == requirement.name; });
    const auto* bound = find_first(requirement.constraint.clauses(), [&](const Constraint::Clause& clause) {
        return requirement.constraint.allows(clause.version);
    });
    if (bound != nullptr) {
        machine.packages.items.push_back({.name = requirement.name, .version = bound->version});
    }
}

void apply_framework(Machine& machine, const FrameworkChoice& choice, const Tables& tables) {
    const FrameworkBuild* build = table_build(choice, machine.system, tables);
    std::erase_if(machine.packages.items, [&](const Package& package) { return has(choice.remove, package.name); });
    // It requires its own release of these, so they are replaced with it.
    std::erase_if(machine.packages.items,
                  [&](const Package& package) { return choice.framework.has_part(package.name); });
    std::vector<Dependency> requirements = choice.packages;
    InstalledFramework installed{.framework = choice.framework,
                                 .version = choice.version,
                                 .build = choice.build,
                                 .distribution = choice.packages.front().name,
                                 .backend = Backend::Cuda,
                                 .cuda = choice.compile_for.empty() ? choice.cuda : std::nullopt};
    if (build != nullptr) {
        installed.cudnn = build->cudnn;
        installed.has_own_cuda = build->libraries != FrameworkBuild::Libraries::System;
        requirements.push_back({.name = "numpy", .constraint = build->numpy});
        if (build->libraries == FrameworkBuild::Libraries::Bundled && !build->cudnn_accepted.empty()) {
            requirements.push_back({.name = cudnn_wheel_name(build->cuda), .constraint = build->cudnn_accepted});
            std::erase_if(machine.cudnns.items, [](const Cudnn& cudnn) { return cudnn.origin == Origin::Pip; });
        }
    }
    append(requirements, choice.bounds);
    for (const Dependency& requirement : requirements) {
        meet(machine, requirement);
    }
    std::erase_if(machine.frameworks.items,
                  [&](const InstalledFramework& old) { return old.framework == choice.framework; });
    machine.frameworks.items.push_back(installed);
    // What the loader would do with files that are not there yet is not known.
    machine.loading = {};
    // The new build may bring another release of these, so reinstalling today's would undo that.
    for (Package& package : machine.packages.items) {
        if (package.name.starts_with("triton") || package.name == "cuda-bindings") {
            package.damage.reset();
        }
    }
}

} // namespace

Machine apply(const Machine& machine, const Selection& selection, const Tables& tables) {
    Machine result = solver::with_driver(machine, selection.driver, tables);
    if (selection.toolkit) {
        apply_toolkit(result, *selection.toolkit, selection.method);
    }
    if (selection.cudnn) {
        apply_cudnn(result, *selection.cudnn);
    }
    for (const FrameworkChoice& choice : selection.frameworks) {
        if (!choice.installed) {
            apply_framework(result, choice, tables);
        }
    }
    return result;
}

} // namespace cudacheck
