#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/model/gpu_binary.hpp"
#include "cudacheck/tables/tables.hpp"

#include <string>
#include <vector>

namespace cudacheck {

struct SkippedFile {
    std::string path;
    std::string reason;
};

struct InspectedFiles {
    std::vector<BinaryReport> files;
    /// What could not be read inside a folder.
    std::vector<SkippedFile> skipped;
};

/// Reads each named file, and below each folder the files that hold GPU code or need one of NVIDIA's libraries.
/// Throws an `InputError` for a named path that is missing, unreadable, cut short or of another kind.
InspectedFiles inspect_files(const Host& host, const Tables& tables, const std::vector<std::string>& paths);

} // namespace cudacheck
