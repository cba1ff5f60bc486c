#pragma once

#include "cudacheck/host/host.hpp"

#include <string>
#include <string_view>

namespace cudacheck {

/// Where the shell of this name reads its start-up files, if `ZDOTDIR` or `XDG_CONFIG_HOME` moves them. Else empty.
std::string moved_shell_folder(const Host& host, std::string_view shell);

} // namespace cudacheck
