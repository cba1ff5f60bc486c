#pragma once

#include "cudacheck/host/process/interactive.hpp"

namespace cudacheck {

/// What `WritableHost::run` does on this system.
InteractiveResult run_interactive(const InteractiveScript& script);

} // namespace cudacheck
