#pragma once

#include "cudacheck/model/machine.hpp"

#include <string>
#include <string_view>

namespace cudacheck {

/// With `<redacted>` for passwords, tokens and keys: those in URLs, those that a word such as `TOKEN=` or `Bearer`
/// announces, and those known by their shape. Give it the whole text, since a cut can part a secret from its sign.
std::string without_secrets(std::string_view text);

/// The same for a machine's variables and for the messages of its tools. The paths that commands need stay.
Machine without_secrets(Machine machine);

} // namespace cudacheck
