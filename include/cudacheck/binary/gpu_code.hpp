#pragma once

#include "cudacheck/core/bytes.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/model/gpu_binary.hpp"

#include <optional>

namespace cudacheck {

/// By the first bytes alone. Empty for any other kind of file.
std::optional<GpuBinary::Format> binary_format(const ByteSource& source);

/// Reads headers only. A program without GPU code is no error; a cut, damaged or foreign file is, with a message
/// that follows the file's name and a colon.
Result<GpuBinary> read_gpu_binary(const ByteSource& source);

} // namespace cudacheck
