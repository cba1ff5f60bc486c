#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cudacheck {

struct Command {
    /// The first is the program's path: `PATH` is not searched.
    std::vector<std::string> arguments;
    double timeout_seconds = 10;
    /// Changes to this process's environment. No value unsets the variable.
    std::vector<std::pair<std::string, std::optional<std::string>>> environment;
    /// For both streams together. The program is ended once it has written more.
    std::size_t output_limit = std::size_t{4} << 20U;
    /// An end marker. Once standard output ends with it, the program counts as having exited with 0.
    std::string end_marker;
};

struct ProcessResult {
    enum class Ending { Exited, NotStarted, TimedOut, Crashed, TooMuchOutput };
    Ending ending = Ending::Exited;
    /// The exit status, or the signal or exception of a crash.
    int code = 0;
    std::string out;
    /// For `NotStarted`, the reason.
    std::string err;

    bool succeeded() const { return ending == Ending::Exited && code == 0; }
    /// One line on a failure, to follow the program's name: "did not answer in time".
    std::string problem() const;
};

/// Runs a program with no input and captures its output. It and its children are ended at the deadline, or when this
/// program dies.
ProcessResult run_process(const Command& command);

} // namespace cudacheck
