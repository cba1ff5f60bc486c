#pragma once

#include "cudacheck/core/text.hpp"

#include <string_view>

// What a snapshot holds in place of a name.
namespace cudacheck::redacted {

/// How a placeholder starts: `<redacted>`, `<redacted-2>`.
constexpr std::string_view opening = "<redacted";
/// The same in a package's name or a version's tag, which cannot hold brackets: `redacted--2`. No normalised name has
/// two dashes in a row.
constexpr std::string_view plain_opening = "redacted--";
/// In place of a password or a token.
constexpr std::string_view secret = "<redacted>";
/// The name of the user who took the snapshot, which that user's shell can put back.
constexpr std::string_view user = "<redacted-user>";

/// Whether `text` holds a placeholder or a made-up UUID, so that a command with it cannot be run.
inline bool lacks_name(std::string_view text) {
    return contains(replace_all(text, user, ""), opening) || contains(text, plain_opening) ||
           contains(text, "-xxxx-xxxx-");
}

} // namespace cudacheck::redacted
