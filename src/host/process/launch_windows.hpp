#pragma once

#include "cudacheck/host/process/process.hpp"
#include "host/win32_windows.hpp"

namespace cudacheck::win32 {

/// A running program. It and all that it started end when `job` closes, also if this program is killed.
struct Child {
    Handle job;
    Handle process;
};

/// Inheritable handles, each a different one. The child gets these and no others.
struct ChildStreams {
    HANDLE input;
    HANDLE output;
    HANDLE errors;
};

/// Both ends are inheritable, and empty on failure.
struct Pipe {
    Handle reader;
    Handle writer;

    Pipe();
    /// Appends what is waiting, and never blocks. False when nothing was.
    bool read_some(std::string& text) const;
};

/// Console programs write in the console's code page, such as GBK or Big5, unless they chose UTF-8.
std::string as_utf8(const std::string& bytes);
/// This process's variables with the command's changes.
std::wstring environment_block(const Command& command);
Result<Child> launch(const Command& command, const ChildStreams& streams);

} // namespace cudacheck::win32
