#pragma once

#include "cudacheck/detector/detect.hpp"

namespace cudacheck {

/// Only the system, its GPUs and the CUDA that the driver runs, by the cheapest means that settle them.
Machine quick_detect(const Host& host, const Tables& tables, DetectOptions options);

} // namespace cudacheck
