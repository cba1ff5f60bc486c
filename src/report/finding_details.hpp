#pragma once

#include "cudacheck/model/finding.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// Stands before `Finding::tell`.
constexpr std::string_view tell_lead = "The text cannot decide. This would tell:";

/// Follows the verdict where `Machine::skipped_cuda_start`.
constexpr std::string_view unstarted_caveat = "CUDA was not started, so some faults cannot show.";

/// "error", "warning", "note", "undecided" or "ignored".
std::string_view standing_of(const Finding& finding);

/// A finding's evidence, effects and fix as printable lines, unwrapped.
std::string finding_details(const Finding& finding, const std::vector<Finding>& findings, const System& system);

} // namespace cudacheck
