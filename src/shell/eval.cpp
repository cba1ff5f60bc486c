#include "cudacheck/shell/eval.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/utf8.hpp"
#include "cudacheck/shell/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace cudacheck::shell {
namespace {

/// Windows PowerShell reads a program's output in the console's code page, which would garble all but ASCII.
std::string ascii_expression(std::string_view text) {
    constexpr unsigned last_ascii = 0x7f;
    Words parts;
    std::string plain;
    while (!text.empty()) {
        const auto [code, size] = utf8::first(text);
        if (size > 0 && code > last_ascii) {
            parts.push_back(powershell_string(std::exchange(plain, "")));
            parts.push_back(fmt::format("[char]::ConvertFromUtf32({})", static_cast<int>(code)));
        } else {
            plain += text.front();
        }
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    parts.push_back(powershell_string(plain));
    return join(parts, " + ");
}

/// The semicolons keep them apart where the shell joins the lines.
std::string line_to_eval(const Variable& variable, UserShell shell) {
    const auto& [name, value] = variable;
    const Dialect dialect = dialect_of(shell);
    if (shell == UserShell::PowerShell) {
        return fmt::format("$env:{} = {}", name, value.empty() ? "$null" : ascii_expression(value));
    }
    if (shell == UserShell::Csh) {
        return value.empty() ? fmt::format("unsetenv {};", name)
                             : fmt::format("setenv {} {};", name, replace_all(quote(value), "!", "\\!"));
    }
    if (value.empty()) {
        return fmt::format("{} {};", shell == UserShell::Fish ? "set -e" : "unset", name);
    }
    return assignment(name, dialect) + quote(value, dialect) + ";";
}

} // namespace

std::optional<UserShell> shell_named(std::string_view program) {
    // A program's file may carry its version, as zsh-5.9 does.
    const std::string_view name = program.substr(0, program.find_first_of("-.0123456789"));
    if (has(spelled("dash", "ash", "ksh", "mksh"), name)) {
        return UserShell::Sh;
    }
    if (name == "pwsh") {
        return UserShell::PowerShell;
    }
    return name == "tcsh" ? UserShell::Csh : from_name<UserShell>(name);
}

Dialect dialect_of(UserShell shell) {
    if (shell == UserShell::PowerShell) {
        return Dialect::PowerShell;
    }
    return shell == UserShell::Fish ? Dialect::Fish : Dialect::Posix;
}

std::string lines_to_eval(const std::vector<Variable>& variables, UserShell shell) {
    std::string text;
    for (const Variable& variable : variables) {
        text += line_to_eval(variable, shell) + "\n";
    }
    return text;
}

std::string eval_command(const Words& command, UserShell shell) {
    Words quoted;
    for (const std::string& word : command) {
        quoted.push_back(quote(word, dialect_of(shell)));
    }
    const std::string line = join(quoted, " ");
    switch (shell) {
    case UserShell::Fish:
        return line + " | source";
    case UserShell::PowerShell:
        return line + " | Out-String | Invoke-Expression";
    case UserShell::Csh:
        return "eval \"`" + line + "`\"";
    default:
        return "eval \"$(" + line + ")\"";
    }
}

} // namespace cudacheck::shell
