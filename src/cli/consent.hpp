#pragma once

#include "cli/command.hpp"
#include "cudacheck/app/install.hpp"

// The user's side of the commands that change the machine.
namespace cudacheck::cli {

/// What `install` and `fix` share: consents, and how to go on.
std::vector<Option> run_options();

bool can_ask();
[[noreturn]] void refuse_without_terminal();
/// No, if nobody is there.
bool confirm(const std::string& question);

/// For the steps after the first `done`. `--yes` stands for them and their licence; each other consent needs its own
/// answer. An error tells of a question that neither an option nor a terminal can answer.
Result<bool> ask_consents(const shell::ScriptSteps& steps, std::size_t done, const Arguments& arguments);

/// It prints to standard error when the report is JSON.
InstallConsole console_of(const Invocation& invocation);
Style console_style(const Invocation& invocation);

Exit exit_for(InstallEnd end);

} // namespace cudacheck::cli
