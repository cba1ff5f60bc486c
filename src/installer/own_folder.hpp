#pragma once

#include "cudacheck/installer/installer.hpp"

namespace cudacheck {

/// Where steps unpack an archive for a moment, in the working folder.
inline constexpr const char* unpack_folder = ".cudacheck-unpacked";

/// A step that makes a folder and marks it, and fails if the folder holds anything but the same install.
/// `make` is a command, or on Windows a PowerShell statement, for a folder that another program must make.
Step own_folder_step(const OwnFolder& folder, bool as_root, const System& system, const std::string& make = "");

} // namespace cudacheck
