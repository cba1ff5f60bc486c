#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cudacheck {

/// A file to fetch into the working folder.
struct Download {
    std::string url;
    std::string file;
    /// Lower-case hex. Empty when not known.
    std::string sha256;
    std::string md5;
    std::optional<std::int64_t> size;

    bool has_checksum() const { return !sha256.empty() || !md5.empty(); }
};

} // namespace cudacheck
