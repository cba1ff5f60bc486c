#pragma once

#include "cudacheck/core/names.hpp"

namespace cudacheck {

/// The parts whose wheels write the same files whatever CUDA their name ends in.
inline constexpr auto shared_wheel_parts = spelled("cudnn", "nccl", "cusparselt", "nvshmem");

} // namespace cudacheck
