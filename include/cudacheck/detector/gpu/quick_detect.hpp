#pragma once

#include "cudacheck/detector/detect.hpp"

namespace cudacheck {

/// Detects only the system, its GPUs and the newest CUDA that the driver runs, with the fastest calls that tell.
Machine quick_detect(const Host& host, const Tables& tables, DetectOptions options);

} // namespace cudacheck
