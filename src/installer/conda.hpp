#pragma once

#include "installer/places.hpp"

namespace cudacheck {

/// A step that installs conda-forge's `packages` into the environment, and makes it first if it may not exist.
Step conda_install_step(const std::string& title, const places::CondaEnvironment& environment,
                        const std::vector<std::string>& packages, const System& system);
/// A command that takes one package out of an environment, if it is there, and leaves what depends on it.
std::string conda_removal(const std::string& package, const std::string& prefix, const InstallSite& site);
/// The words that go before a command so that it finds the selection's toolkit. Mostly none.
std::vector<std::string> conda_launcher(const Selection& selection, const InstallSite& site);

} // namespace cudacheck
