#pragma once

#include "cudacheck/model/step.hpp"
#include "cudacheck/model/system.hpp"

#include <functional>
#include <string_view>

namespace cudacheck::shell {

/// A step that would show such a line becomes one for a person, and gives no command. So does every removal beside
/// it, which would take away what nothing then replaces.
Steps without_commands(Steps steps, const System& system, const std::function<bool(std::string_view)>& is_withheld);

/// The same for the steps that need a name which a snapshot left out.
Steps without_redacted_commands(Steps steps, const System& system);

} // namespace cudacheck::shell
