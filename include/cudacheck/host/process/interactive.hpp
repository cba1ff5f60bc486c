#pragma once

#include "cudacheck/host/process/process.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// Lines for the system's shell, run with the user's terminal so that `sudo` can ask for a password.
struct InteractiveScript {
    /// Run in order until one fails: in one `sh -e`, or on Windows each by cmd.
    std::vector<std::string> lines;
    std::string folder;
    decltype(Command::environment) environment;
    /// Given both output streams as they arrive.
    std::function<void(std::string_view)> on_output;
};

struct InteractiveResult {
    /// Without the output.
    ProcessResult process;
    /// The user or the system asked this program to stop meanwhile.
    bool interrupted = false;
    /// The variables that the lines exported or unset.
    decltype(Command::environment) environment;
};

} // namespace cudacheck
