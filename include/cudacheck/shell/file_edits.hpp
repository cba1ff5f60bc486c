#pragma once

#include "cudacheck/model/system.hpp"

#include <string>

// The commands with which `install` backs up and restores the files that steps edit.
namespace cudacheck::shell {

/// What a step did to a file.
struct FileEdit {
    std::string file;
    /// A copy of the file. Empty if there was none.
    std::string before;
    /// The SHA-256 of what the step left.
    std::string after;
    /// The line that it added, if that was all.
    std::string added_line;
    bool as_root = false;
};

/// Takes the edit back, and keeps whatever has been changed in the file since.
std::string undo_command(const System& system, const FileEdit& edit);

// For a file that only root can read. Not for Windows, where no step has more rights than the program.
std::string root_copy_command(const System& system, const std::string& from, const std::string& to);
std::string root_checksum_command(const System& system, const std::string& file);

} // namespace cudacheck::shell
