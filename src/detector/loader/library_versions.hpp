#pragma once

#include "cudacheck/tables/libraries.hpp"
#include "detector/loader/binary_files.hpp"

#include <optional>
#include <string>

namespace cudacheck {

/// A library's version, from the name of the file behind its links, or for cuDNN from the constant that it or a
/// part beside it exports.
std::optional<Version> library_version(BinaryFiles& files, const LibraryTable& table, const std::string& path);

} // namespace cudacheck
