#pragma once

#include "cudacheck/app/plan.hpp"

// What `--prefix` means for a plan.
namespace cudacheck {

/// Absolute, or starting with `~`. Throws an `InputError`.
std::string settled_prefix(const PlanInput& input, const Host& host);

/// The Python environment that the prefix asks for. Empty if it asks for none.
std::string environment_in(const std::string& prefix, const PlanInput& input);

/// The machine, with the packages of `environment` in place of the active environment's, if it names one.
SourcedMachine load_machine_for(const std::string& environment, const Workbench& bench, MachineSource source);

} // namespace cudacheck
