#pragma once

#include "cudacheck/matrix/checks/checks.hpp"
#include "cudacheck/matrix/rules/rules.hpp"
#include "cudacheck/matrix/rules/toolkit_in_use.hpp"

#include <string>
#include <vector>

// Remedies that ask the solver for a new plan.
namespace cudacheck::checks {

remedy::Replan replan_toolkit(const Situation& situation);
/// For the framework under the user's constraint, with the requested ones that must stay in step with it.
remedy::Replan replan_framework(const Situation& situation, const Framework& framework);

/// A finding about a framework, at its severity, that a new plan mends.
Finding framework_finding(const Situation& situation, const InstalledFramework& installed, FindingId id,
                          std::string summary, std::vector<std::string> evidence);

} // namespace cudacheck::checks
