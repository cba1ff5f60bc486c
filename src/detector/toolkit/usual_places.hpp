#pragma once

#include "cudacheck/host/host.hpp"

#include <string>
#include <vector>

// Where installers put things, beyond what the environment names. A place need not exist.
namespace cudacheck {

/// Folders that may hold a toolkit's `bin`.
std::vector<std::string> usual_toolkit_roots(const Host& host);

/// One place for a cuDNN's files, outside any toolkit or environment.
struct CudnnPlace {
    std::vector<std::string> header_folders;
    std::vector<std::string> library_folders;
    /// Where the place itself says so.
    std::optional<int> cuda_major;
    Origin origin = Origin::Unknown;
};

std::vector<CudnnPlace> usual_cudnn_places(const Host& host);

/// The folders below `/usr` in which the distribution keeps libraries.
std::vector<std::string> system_library_folders(const Host& host);

} // namespace cudacheck
