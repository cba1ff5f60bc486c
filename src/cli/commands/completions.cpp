#include "cli/parser.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/shell/quote.hpp"

#include <fmt/core.h>

namespace cudacheck::cli {
namespace {

enum class CompletedShell { Bash, Zsh, PowerShell };
constexpr auto spellings(CompletedShell /*tag*/) { return spelled("bash", "zsh", "powershell"); }

/// Which paths an option takes, by the name of its value.
enum class PathsTaken { None, Folders, Any };
constexpr auto spellings(PathsTaken /*tag*/) { return spelled("none", "folders", "any"); }

PathsTaken paths_taken(const Option& option) {
    if (option.value == "DIR") {
        return PathsTaken::Folders;
    }
    const bool takes_any =
        contains(option.value, "FILE") || contains(option.value, "PATH") || contains(option.value, "DIR");
    return takes_any ? PathsTaken::Any : PathsTaken::None;
}

std::vector<Option> options_with_help(const Subcommand& command) {
    std::vector<Option> options = all_options(command);
    options.push_back({.name = "--help", .help = "list this command's options", .alias = "-h"});
    return options;
}

/// A positional argument goes by the empty name.
std::vector<std::string> typed_names(const Option& option) {
    std::vector<std::string> names{is_positional(option) ? "" : option.name};
    if (!option.alias.empty()) {
        names.push_back(option.alias);
    }
    return names;
}

/// The first of two positional arguments, which is completed where it follows the command's name.
bool is_action(const Option& option, const Subcommand& command) {
    return command.options.size() > 1 && option.name == command.options[0].name && is_positional(option) &&
           is_positional(command.options[1]);
}

std::string bash_completions(const std::vector<Subcommand>& commands) {
    std::vector<std::string> names;
    std::string flag_cases;
    std::string value_cases;
    for (const Subcommand& command : commands) {
        names.push_back(command.name);
        std::vector<std::string> flags;
        std::string positional;
        for (const Option& option : options_with_help(command)) {
            const std::string offer =
                fmt::format("offers='{}' paths={}", join(option.suggestions, " "), name_of(paths_taken(option)));
            if (is_action(option, command)) {
                value_cases += fmt::format("    {0}:{0}) {1} ;;\n", command.name, offer);
                continue;
            }
            if (is_positional(option)) {
                positional = offer;
                continue;
            }
            flags.push_back(option.name);
            if (!option.value.empty()) {
                value_cases += fmt::format("    {}:{}) {} ;;\n", command.name,
                                           join(typed_names(option), " | " + command.name + ":"), offer);
            }
        }
        flag_cases += fmt::format("    {}) flags='{}' ;;\n", command.name, join(flags, " "));
        if (!positional.empty()) {
            value_cases += fmt::format("    {}:*) {} ;;\n", command.name, positional);
        }
    }
    return R"(# shellcheck shell=bash
# Completion of cudacheck for bash, from `cudacheck completions bash`.
_cudacheck() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]}
    local flags='--help --version' offers='' paths=none
    # bash splits --name=value into three words.
    if [ "$word" = = ]; then word=''; elif [ "$previous" = = ]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi
    [ "$COMP_CWORD" != 1 ] || command=''
    case $command in
)" + flag_cases +
           "    esac\n    case $command:$previous in\n    :*) offers='" + join(names, " ") + "' paths=none ;;\n" +
           value_cases +
           R"(    *) offers=$flags ;;
    esac
    [[ $word != -* ]] || offers=$flags paths=none
    mapfile -t COMPREPLY < <(
        compgen -W "$offers" -- "$word"
        [ "$paths" != any ] || compgen -f -- "$word"
        [ "$paths" != folders ] || compgen -d -- "$word"
    )
    [ "$paths" = none ] || compopt -o filenames 2>/dev/null || true
}
complete -F _cudacheck cudacheck
)";
}

std::string zsh_action(const Option& option) {
    const std::string values = "(" + join(option.suggestions, " ") + ")";
    const PathsTaken paths = paths_taken(option);
    if (paths == PathsTaken::None) {
        return option.suggestions.empty() ? " " : values;
    }
    const std::string files = paths == PathsTaken::Folders ? "_files -/" : "_files";
    return option.suggestions.empty()
               ? files
               : fmt::format("{{_alternative 'files:file:{}' 'values:value:{}'}}", files, values);
}

/// One argument of zsh's `_arguments`.
std::string zsh_specification(const Option& option, const std::string& name) {
    const std::string more = option.repeats ? "*" : "";
    const std::string value = ":" + replace_all(option.value, ":", "\\:") + ":" + zsh_action(option);
    if (is_positional(option)) {
        return more + value;
    }
    const std::string help = "[" + replace_all(replace_all(option.help, "[", "\\["), "]", "\\]") + "]";
    return more + name + (option.value.empty() ? help : (name.starts_with("--") ? "=" : "+") + help + value);
}

std::string zsh_completions(const std::vector<Subcommand>& commands) {
    std::string summaries;
    std::string cases;
    for (const Subcommand& command : commands) {
        summaries += "        " + shell::quote(command.name + ":" + command.summary) + "\n";
        cases += "    " + command.name + ") _arguments";
        for (const Option& option : options_with_help(command)) {
            for (const std::string& name : typed_names(option)) {
                cases += " \\\n        " + shell::quote(zsh_specification(option, name));
            }
        }
        cases += " ;;\n";
    }
    return R"(#compdef cudacheck
# Completion of cudacheck for zsh, from `cudacheck completions zsh`.
_cudacheck() {
    local -a subcommands=(
)" + summaries +
           R"(    )
    if ((CURRENT == 2)); then
        if [[ $PREFIX == -* ]]; then compadd -- --help --version; else _describe command subcommands; fi
        return
    fi
    shift words
    ((CURRENT--))
    case $words[1] in
)" + cases +
           R"(    esac
}
# Loaded from fpath, this file is the function's first call.
if [[ $funcstack[1] == _cudacheck ]]; then
    _cudacheck "$@"
else
    # compdef comes with the completion system, which this shell may not have started.
    (($+functions[compdef])) || { autoload -Uz compinit && compinit -i -D; }
    compdef _cudacheck cudacheck
fi
)";
}

std::string powershell_completions(const std::vector<Subcommand>& commands) {
    const auto literal = [](const std::string& text) { return "'" + replace_all(text, "'", "''") + "'"; };
    std::string table;
    for (const Subcommand& command : commands) {
        table += fmt::format("        {} = @{{ help = {}; options = [ordered]@{{\n", literal(command.name),
                             literal(command.summary));
        for (const Option& option : options_with_help(command)) {
            const std::string values =
                option.value.empty() ? "" : "; values = " + literal(join(option.suggestions, " "));
            for (const std::string& name :
                 is_action(option, command) ? std::vector{command.name} : typed_names(option)) {
                table +=
                    fmt::format("            {} = @{{ help = {}{} }}\n", literal(name), literal(option.help), values);
            }
        }
        table += "        } }\n";
    }
    return R"(# Completion of cudacheck for PowerShell, from `cudacheck completions powershell`.
Register-ArgumentCompleter -Native -CommandName cudacheck, cudacheck.exe -ScriptBlock {
    param($word, $line, $cursor)
    $commands = [ordered]@{
)" + table +
           R"(    }
    function Offer($text, $help) {
        if ($text -and $text.StartsWith($word, 'OrdinalIgnoreCase')) {
            [System.Management.Automation.CompletionResult]::new($text, $text, 'ParameterValue', $help)
        }
    }
    $before = @($line.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
    if ($before.Count -lt 2) { return $commands.Keys | ForEach-Object { Offer $_ $commands[$_].help } }
    if (-not $commands.Contains($before[1])) { return }
    $options = $commands[$before[1]].options
    $option = $options[$before[-1]]
    if (-not $option -or -not $option.Contains('values')) { $option = $options[''] }
    # Where nothing is offered, PowerShell completes paths.
    if ($option -and -not $word.StartsWith('-')) { return -split $option['values'] | ForEach-Object { Offer $_ $option.help } }
    $options.Keys | ForEach-Object { Offer $_ $options[$_].help }
}
)";
}

Exit run_completions(const Invocation& invocation) {
    const auto shell = require_name<CompletedShell>("shell", invocation.arguments.value("shell"));
    const std::vector<Subcommand> commands = subcommands();
    const std::string script = shell == CompletedShell::Bash  ? bash_completions(commands)
                               : shell == CompletedShell::Zsh ? zsh_completions(commands)
                                                              : powershell_completions(commands);
    invocation.emit(invocation.format == Format::Json
                        ? json_text(JsonObject{{"schema", 1}, {"shell", shell}, {"script", script}})
                        : script);
    return Exit::Ok;
}

} // namespace

Subcommand completions_command() {
    return {.name = "completions",
            .summary = "print the script that lets a shell complete commands, options and values",
            .options = {{.name = "shell",
                         .value = "SHELL",
                         .help = join_prose(names_of<CompletedShell>(), "or"),
                         .required = true,
                         .suggestions = names_of<CompletedShell>()}},
            .examples = "source <(cudacheck completions bash)\n"
                        "source <(cudacheck completions zsh)\n"
                        "cudacheck completions powershell | Out-String | Invoke-Expression",
            .run = run_completions};
}

} // namespace cudacheck::cli
