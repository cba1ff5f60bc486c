#pragma once

#include <string_view>

namespace cudacheck::paste {

/// How surely a line of any program's output tells of a failure.
enum class FailureSign {
    None,
    /// "cannot", "not found", or the start of a traceback.
    Weak,
    /// "error", "fatal", "failed".
    Plain,
    /// "FooError: ...", which names the failure.
    Exception,
};

FailureSign failure_sign(std::string_view line);

} // namespace cudacheck::paste
