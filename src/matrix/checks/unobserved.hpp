#pragma once

#include "cudacheck/matrix/checks/checks.hpp"

namespace cudacheck {

/// What the probes did not see and a pass would rest on. It follows the other checks, and repeats none of them.
void check_probes(const Situation& situation, Findings& findings);

} // namespace cudacheck
