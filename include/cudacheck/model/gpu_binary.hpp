#pragma once

#include "cudacheck/core/names.hpp"
#include "cudacheck/model/gpu_code.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace cudacheck {

/// The fatbins of one file that hold the same targets. A fatbin is the GPU code of one source file.
struct FatbinGroup {
    GpuCode code;
    std::size_t count = 0;
};

/// What the headers of a program or library say of its GPU code.
struct GpuBinary {
    enum class Format { Elf, Pe, Fatbin, Cubin };
    Format format = Format::Elf;
    /// Every target that some fatbin holds, in order.
    GpuCode code;
    /// The fatbins, but for those that are seen to hold no kernel, such as the stub that nvcc's linker adds.
    std::vector<FatbinGroup> groups;
    /// The newest PTX version in it.
    std::optional<Version> ptx_version;
    /// The toolkit that compiled it, where an uncompressed cubin says so.
    std::optional<Version> cuda;
    std::string soname;
    /// Every library that it names.
    std::vector<std::string> needed;

    std::size_t fatbin_count() const;
    /// Targets that fit a GPU exactly when most fatbins do. Where no such set exists, all of `code`.
    GpuCode prevailing_code() const;
};
constexpr auto spellings(GpuBinary::Format /*tag*/) { return spelled("elf", "pe", "fatbin", "cubin"); }

/// A file on disk, with what its name adds to its headers.
struct BinaryReport {
    std::string path;
    GpuBinary binary;
    /// NVIDIA's libraries among those that it needs.
    std::vector<std::string> cuda_libraries;
    /// The CUDA that it was built with, or a lower bound; perhaps a major version alone.
    std::optional<Version> cuda;
    /// The oldest CUDA whose driver can compile its PTX.
    std::optional<Version> ptx_cuda;
    /// One of NVIDIA's own libraries, which choose among their kernels at run time.
    bool is_nvidias = false;
    /// For cuDNN's files.
    std::optional<Version> cudnn;
};

} // namespace cudacheck
