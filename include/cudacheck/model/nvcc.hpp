#pragma once

#include "cudacheck/core/version.hpp"

#include <optional>

namespace cudacheck {

/// Whether the nvcc of this toolkit reads `NVCC_CCBIN`: 12.4's does not, and 12.6's does. Empty when not known.
inline std::optional<bool> reads_ccbin_variable(const std::optional<Version>& toolkit) {
    const Version not_seen{12, 5};
    return toolkit && toolkit->series() != not_seen ? std::optional(toolkit->series() > not_seen) : std::nullopt;
}

} // namespace cudacheck
