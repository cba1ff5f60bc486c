#pragma once

#include "cudacheck/matrix/checks/checks.hpp"
#include "cudacheck/model/selection.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cudacheck {

struct Solution {
    /// Empty when nothing meets the request.
    std::optional<Selection> selection;
    /// Whole sentences: why each choice was made and the next newer one lost, or which constraints clash.
    std::vector<std::string> reasons;
    /// With no selection, the nearest requests that have one.
    std::vector<Request> alternatives;
};

Solution solve(const Machine& machine, const Request& request, const Tables& tables, Date today);

/// The machine once that driver runs.
Machine with_driver(Machine machine, const DriverChoice& choice, const Tables& tables);

} // namespace cudacheck
