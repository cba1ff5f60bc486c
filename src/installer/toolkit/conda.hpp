#pragma once

#include "installer/actions.hpp"
#include "installer/places.hpp"

namespace cudacheck {

/// Installs conda-forge's `packages` into the environment, and makes it first if it may not exist. `added` are those
/// that undo takes away.
Step conda_install_step(StepId id, const std::string& title, const places::CondaEnvironment& environment,
                        const Words& packages, const Words& added, const System& system);

/// The words that go before a command so that it finds the selection's toolkit. Mostly none.
Words conda_launcher(const Selection& selection, const InstallSite& site);

} // namespace cudacheck
