#pragma once

#include "cudacheck/installer/installer.hpp"

namespace cudacheck {

/// A step that needs a name which a snapshot left out gives no command.
Steps without_redacted_commands(Steps steps);

} // namespace cudacheck
