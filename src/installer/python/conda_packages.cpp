#include "installer/python/conda_packages.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

#include <fmt/core.h>

namespace cudacheck {

using action::CondaPackages;

bool is_condas(const Machine& machine, const std::string& name) {
    const Package* package = machine.package(name);
    return machine.python.is_present() && package != nullptr && package->installer == PythonManager::Conda;
}

Words conda_specs(const PackageChange& change, const Tables& tables) {
    Words specs;
    for (const Dependency& package : change.wanted()) {
        const std::string name = catalog_of(tables).name_for_conda(package.name);
        if (!change.framework || find_named(change.install, package.name) == nullptr) {
            specs.push_back(name + package.constraint.pep440_str());
        } else if (package.name == change.install.front().name) {
            specs.push_back(fmt::format("{}={}={}*", name, change.framework->version.str(), change.framework->build));
        } else {
            // conda knows which release of a companion goes with it.
            specs.push_back(name + "=*=cuda*");
        }
    }
    return specs;
}

std::vector<Variable> conda_variables(const PackageChange& change, const Machine& machine) {
    if (!change.framework || !change.framework->cuda || machine.driver.answers()) {
        return {};
    }
    return {{"CONDA_OVERRIDE_CUDA", change.framework->cuda->str()}};
}

Action conda_removal(const Words& names, const std::string& python, const InstallSite& site) {
    CondaPackages removal{.verb = CondaPackages::Verb::Remove,
                          .program = places::conda_program(site.machine),
                          .prefix = site.machine.python->prefix,
                          .python = python,
                          .removes = names};
    for (const std::string& name : names) {
        removal.packages.push_back(catalog_of(site.tables).name_for_conda(name));
    }
    return removal;
}

Step conda_packages_step(const PackageChange& change, const places::PythonTarget& target, const InstallSite& site) {
    const Machine& machine = site.machine;
    const bool is_new = target.kind == places::PythonTarget::Kind::Conda;
    Step step(change.step_id(), fmt::format("Install {} from conda-forge", change.title), {});
    // conda replaces a package in one go. Only a metapackage that asks for the CPU build must go first.
    if (const std::string name = change.framework ? change.framework->framework.name() + "-cpu" : "";
        !is_new && is_condas(machine, name)) {
        step.actions.push_back(conda_removal({name}, target.executable, site));
    }
    Action install = CondaPackages{.program = places::conda_program(machine),
                                   .prefix = is_new ? target.folder : machine.python->prefix,
                                   .packages = conda_specs(change, site.tables),
                                   .only_conda_forge = is_new,
                                   .python = target.executable,
                                   .variables = conda_variables(change, machine),
                                   .modules = change.modules,
                                   .meets = change.wanted()};
    step.actions.push_back(change.framework ? install.providing(*change.framework) : install);
    return step;
}

} // namespace cudacheck
