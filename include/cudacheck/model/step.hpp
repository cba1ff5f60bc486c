#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cudacheck {

/// A file that a step's commands fetch into the working folder, unless it is there already.
struct Download {
    std::string url;
    std::string file;
    /// Lower-case hex. Empty when not known.
    std::string sha256;
    std::string md5;
    std::optional<std::int64_t> size;

    bool has_checksum() const { return !sha256.empty() || !md5.empty(); }
};

/// What `install` and the scripts run around a step that replaces something, so that a failure or an interruption
/// leaves the old thing working. Text for people leaves it out.
struct Safeguard {
    /// The variable in which the lines find `program`.
    static constexpr const char* program_variable = "CUDACHECK_SAFEGUARD";

    /// Keeps the old thing. If it fails, the step does not start.
    std::vector<std::string> before;
    /// Checks the new thing, and lets the old one go.
    std::vector<std::string> after;
    /// Run when the step or `after` fails. On Linux it goes on past a line that fails.
    std::vector<std::string> put_back;
    /// Source text for an interpreter that the lines start.
    std::string program;

    bool empty() const { return before.empty() && put_back.empty(); }
};

/// A folder that must be missing, empty, or marked as cudacheck's own install of the same thing.
struct OwnFolder {
    /// The file in it that holds `content`.
    static constexpr const char* marker = ".cudacheck";

    std::string path;
    /// "CUDA 12.6.3"
    std::string content;
};

/// One step of a plan or a fix. Running it again does no harm.
struct Step {
    std::string title;
    /// Whole lines, quoted and ready to paste: POSIX shell with `sudo` where it is needed, or on Windows lines
    /// that mean the same in cmd and PowerShell.
    std::vector<std::string> commands;
    bool root = false;
    /// The machine must be restarted after it.
    bool reboot = false;
    /// A person must do it, as `note` says.
    bool manual = false;
    /// Running it accepts NVIDIA's licence.
    bool licence = false;
    bool removes = false;
    bool stops_desktop = false;
    bool stops_containers = false;
    /// It fetches from a package repository or index, beyond its `downloads`.
    bool needs_repository = false;
    /// It only prepares for the next step, and runs again after that one has been put back.
    bool prepares = false;
    std::string note;
    std::vector<Download> downloads;
    /// The indexes and mirrors that its commands need a login for, if the user gave one. The main one comes first.
    std::vector<std::string> addresses;
    /// Files that it may make or change, which `install` copies in order to undo that. A leading `~/` is the
    /// user's home.
    std::vector<std::string> edits;
    /// Commands that take the rest of it back, once `edits` are as they were.
    std::vector<std::string> undo;
    /// A command that succeeds if what `undo` would take away is there before the step. There is then no undo.
    std::string was_there;
    Safeguard safeguard;
    /// The folder that it makes. Its commands refuse one that holds anything else.
    std::optional<OwnFolder> own_folder;
};

} // namespace cudacheck
