#pragma once

#include "cudacheck/core/version.hpp"

#include <cstdint>
#include <optional>

namespace cudacheck {

/// From `CUDNN_VERSION` or `cudnnGetVersion()`: 8902 is 8.9.2, and 91002 is 9.10.2.
std::optional<Version> cudnn_version_from_number(std::int64_t number);

} // namespace cudacheck
