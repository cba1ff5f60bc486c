#pragma once

#include "cudacheck/matrix/checks/checks.hpp"
#include "cudacheck/model/requirement.hpp"

#include <vector>

namespace cudacheck {

struct Gate {
    /// Empty means one working GPU.
    std::vector<Requirement> requirements;
    std::vector<FindingId> ignored;
    /// The GPUs or the driver were named rather than observed. The one that was not named is then not asked about.
    bool for_target = false;
};

struct GateVerdict {
    std::vector<RequirementResult> results;
    /// Those that bear on what is required, with one for each requirement that is unmet or undecided.
    Findings findings;
};

/// A requirement holds only if its value is right and no error stands in the way of using the thing.
GateVerdict judge(const Gate& gate, const Machine& machine, const Tables& tables, Date today);

} // namespace cudacheck
