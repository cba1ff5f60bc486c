#pragma once

#include "cudacheck/installer/installer.hpp"

#include <functional>
#include <string_view>

namespace cudacheck {

/// A step with such a command becomes one for a person, and gives no command. So does every removal beside it, which
/// would take away what nothing then replaces.
Steps without_commands(Steps steps, const std::function<bool(std::string_view)>& is_withheld);

} // namespace cudacheck
