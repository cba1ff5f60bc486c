#pragma once

#include "cudacheck/core/bytes.hpp"
#include "cudacheck/model/gpu_binary.hpp"

#include <string_view>

namespace cudacheck::binary {

constexpr std::string_view fatbin_magic = "\x50\xed\x55\xba";

/// Adds the fatbins that fill `source`, one after another with padding between. Throws `Malformed`.
void add_fatbins(const ByteSource& source, GpuBinary& binary);

} // namespace cudacheck::binary
