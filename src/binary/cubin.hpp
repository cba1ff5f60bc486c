#pragma once

#include "cudacheck/core/bytes.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/model/gpu_code.hpp"

#include <optional>

namespace cudacheck::binary {

/// Machine code for one GPU architecture, in an ELF file of its own.
struct Cubin {
    GpuTarget target;
    /// The toolkit that compiled it.
    std::optional<Version> cuda;
    bool has_kernels = false;
};

Result<Cubin> read_cubin(const ByteSource& source);

} // namespace cudacheck::binary
