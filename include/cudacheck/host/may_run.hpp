#pragma once

#include "cudacheck/host/host.hpp"

#include <string>

namespace cudacheck {

/// Whether a program or library that no option or variable names may be started or loaded. It must be on `PATH`, in
/// the active environment, inside `chosen_folder`, or in a system folder that only root can write.
/// Whatever else is found is only read.
bool may_run(const Host& host, const std::string& file, const std::string& chosen_folder = "");

} // namespace cudacheck
