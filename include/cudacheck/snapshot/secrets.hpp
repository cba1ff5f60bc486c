#pragma once

#include "cudacheck/model/machine.hpp"

#include <string>
#include <string_view>

namespace cudacheck {

/// Puts `<redacted>` in place of passwords, tokens and keys: those in URLs, those after a word such as `TOKEN=` or
/// `Bearer`, and those of a known shape. Pass the whole text, since a cut can separate a secret from that word.
std::string without_secrets(std::string_view text);

/// The same for a machine's variables and for the messages of its tools. The paths that commands need stay.
Machine without_secrets(Machine machine);

} // namespace cudacheck
