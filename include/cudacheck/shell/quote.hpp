#pragma once

#include "cudacheck/model/system.hpp"

#include <string>
#include <string_view>

namespace cudacheck::shell {

enum class Dialect { Posix, Fish, PowerShell };

/// That of the user's own terminal.
Dialect dialect_of(const System& system);

/// Outside text as one word that the shell does not act on. Only a leading `~/` and the marks of `shell_value` are
/// expanded. A word that needs no quotes gets none.
std::string quote(std::string_view word, Dialect dialect = Dialect::Posix);

/// The same as a PowerShell string, for where a bare word would be a command.
std::string powershell_string(std::string_view word);

} // namespace cudacheck::shell
