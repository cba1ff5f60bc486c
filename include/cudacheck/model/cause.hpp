#pragma once

#include "cudacheck/model/finding.hpp"

#include <vector>

namespace cudacheck {

/// The finding that `effect` follows from: among those with the cause's id, the one about the same framework, else
/// the first. Null for a root cause.
const Finding* cause_of(const Finding& effect, const std::vector<Finding>& findings);

} // namespace cudacheck
