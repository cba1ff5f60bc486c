#pragma once

#include "installer/places.hpp"
#include "installer/python/change.hpp"

namespace cudacheck {

/// Whether conda or pixi installed this package, by pip's name for it.
bool is_condas(const Machine& machine, const std::string& name);

/// What the change installs, as conda and pixi take it: "pytorch=2.5.1=cuda126*".
Words conda_specs(const PackageChange& change, const Tables& tables);
/// conda offers CUDA builds only where it finds a driver. Where it will not, these tell it which to assume.
std::vector<Variable> conda_variables(const PackageChange& change, const Machine& machine);

/// Takes these packages out of the machine's environment, and leaves all that depends on them.
Action conda_removal(const Words& names, const std::string& python, const InstallSite& site);
Step conda_packages_step(const PackageChange& change, const places::PythonTarget& target, const InstallSite& site);

} // namespace cudacheck
