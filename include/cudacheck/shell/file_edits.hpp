#pragma once

#include "cudacheck/model/system.hpp"

#include <string>
#include <vector>

// The commands with which `install` backs up and restores what steps change.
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

/// Runs a copy of the safeguard's program, to bring back the packages that `run` replaced or only to check that it can.
std::string undo_packages_command(const System& system, const std::string& python, const std::string& program,
                                  const std::string& run, bool only_check);

/// dpkg refuses while other packages need one of them, which `only_check` finds out beforehand.
std::string purge_command(const System& system, const std::vector<std::string>& packages, bool only_check);

// For a file that only root can read. Not for Windows, where no step has more rights than the program.
std::string root_copy_command(const System& system, const std::string& from, const std::string& to);
std::string root_checksum_command(const System& system, const std::string& file);

} // namespace cudacheck::shell
