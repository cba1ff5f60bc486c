#pragma once

#include "cudacheck/installer/installer.hpp"

namespace cudacheck {

/// A step that needs a name which a snapshot left out gives no command. One that calls Python without its path says to
/// activate the environment first.
Steps without_redacted_commands(Steps steps);

} // namespace cudacheck
