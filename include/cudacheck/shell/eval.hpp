#pragma once

#include "cudacheck/core/names.hpp"
#include "cudacheck/model/action.hpp"
#include "cudacheck/shell/quote.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Variables for the shell that called this program, which must evaluate them itself.
namespace cudacheck::shell {

enum class UserShell { Bash, Zsh, Fish, Sh, Csh, PowerShell };
constexpr auto spellings(UserShell /*tag*/) { return spelled("bash", "zsh", "fish", "sh", "csh", "powershell"); }

/// By its program's file name. Empty for what is no known shell.
std::optional<UserShell> shell_named(std::string_view program);

/// How words are quoted for it.
Dialect dialect_of(UserShell shell);

/// A line for each. An empty value unsets the variable.
std::string lines_to_eval(const std::vector<Variable>& variables, UserShell shell);

/// What makes the shell evaluate the output of a command.
std::string eval_command(const Words& command, UserShell shell);

} // namespace cudacheck::shell
