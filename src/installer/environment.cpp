#include "installer/environment.hpp"

#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/core/text.hpp"

#include <fmt/core.h>

namespace cudacheck::environment {
namespace {

using shell::quote;

/// The syntax of one family of shells.
struct Dialect {
    std::string (*quote)(std::string_view);
    /// What starts the line that gives `{0}` a value.
    std::string_view assign;
    /// Formats of the variable's name and its quoted values.
    std::string_view prepend;
    std::string_view remove;
    std::string_view unset;
    std::string_view separator;
};

// An empty entry in a search path means the current folder, so no separator is left dangling.
constexpr Dialect posix{quote,
                        "export {0}=",
                        R"({1}"${{{0}:+:${0}}}")",
                        R"({0}=$(printf '%s\n' "${{{0}-}}" | tr : '\n' | grep -vxF -e {1} | paste -sd: -))",
                        "unset {0}",
                        ":"};
constexpr Dialect fish{shell::quote_fish, "set -gx {0} ",
                       "{1} ${0}",        R"(set -gx {0} (printf '%s\n' ${0} | grep -vxF -e {1}))",
                       "set -e {0}",      " "};

std::string filled_line(std::string_view format, const std::string& name, const std::string& value = "") {
    return fmt::format(fmt::runtime(format), name, value);
}

std::vector<std::string> removal_lines(const Change& change, const Dialect& dialect) {
    std::vector<std::string> lines;
    for (const remedy::EditSearchPath& path : change.paths) {
        for (const std::string& folder : path.remove) {
            lines.push_back(filled_line(dialect.remove, path.variable, dialect.quote(folder)));
        }
    }
    for (const std::string& name : change.unset) {
        lines.push_back(filled_line(dialect.unset, name));
    }
    return lines;
}

std::vector<std::string> assignment_lines(const Change& change, const Dialect& dialect) {
    std::vector<std::string> lines;
    for (const auto& [name, value] : change.variables) {
        lines.push_back(filled_line(dialect.assign, name) + dialect.quote(value));
    }
    for (const remedy::EditSearchPath& path : change.paths) {
        std::vector<std::string> folders;
        for (const std::string& folder : path.prepend) {
            const bool in_home = folder.starts_with("~/");
            folders.push_back(in_home ? "\"$HOME\"" + dialect.quote(folder.substr(1)) : dialect.quote(folder));
        }
        if (!folders.empty()) {
            lines.push_back(filled_line(dialect.assign, path.variable) +
                            filled_line(dialect.prepend, path.variable, join(folders, dialect.separator)));
        }
    }
    return lines;
}

std::vector<std::string> terminal_lines(const Change& change, const Dialect& dialect) {
    std::vector<std::string> lines = removal_lines(change, dialect);
    append(lines, assignment_lines(change, dialect));
    return lines;
}

/// The variables whose earlier lines give way. A whole new toolkit also retires the old one's libraries.
std::vector<std::string> replaced_variables(const Change& change) {
    std::vector<std::string> names;
    for (const Variable& variable : change.variables) {
        names.push_back(variable.name);
    }
    for (const remedy::EditSearchPath& path : change.paths) {
        if (!path.prepend.empty()) {
            names.push_back(path.variable);
        }
    }
    if (has(names, "CUDA_HOME") && has(names, "PATH")) {
        add_once(names, std::string("LD_LIBRARY_PATH"));
    }
    return names;
}

/// Commands that bring a file of ours up to date, however often they run.
std::vector<std::string> write_file(const std::string& file, const Change& change, const Dialect& dialect) {
    std::vector<std::string> commands{fmt::format("mkdir -p {} && touch {}", parent_path(file), file)};
    for (const std::string& line : removal_lines(change, dialect)) {
        commands.push_back(fmt::format(R"(grep -qxF {0} {1} || printf '%s\n' {0} >> {1})", quote(line), file));
    }
    std::vector<std::string> stale;
    for (const std::string& name : replaced_variables(change)) {
        stale.push_back(fmt::format("/^{}/d", filled_line(dialect.assign, name)));
    }
    if (!stale.empty()) {
        std::vector<std::string> words{"printf", R"(%s\n)"};
        append(words, assignment_lines(change, dialect));
        commands.push_back(fmt::format("sed -i {} {}", quote(join(stale, ";")), file));
        commands.push_back(fmt::format("{} >> {}", shell::command({}, words), file));
    }
    return commands;
}

std::string startup_file(const User& user) {
    if (user.shell.empty() || user.shell == "bash") {
        return "~/.bashrc";
    }
    return user.shell == "zsh" ? "~/.zshrc" : "~/.profile";
}

Step lasting_posix_step(const Change& change, std::string_view topic, const User& user) {
    const std::string name = fmt::format(".config/cudacheck/{}.sh", topic);
    const std::string file = "~/" + name;
    const std::string startup = startup_file(user);
    Step step{.title = title_of(change), .commands = write_file(file, change, posix)};
    step.commands.push_back(fmt::format(
        R"(grep -qsF {0} {2} || printf '\n%s\n' 'if [ -f {1} ]; then . {1}; fi' >> {2})", name, file, startup));
    step.commands.push_back(". " + file);
    step.edits = {file, startup};

    if (user.shell.ends_with("csh")) {
        step.note = fmt::format("These lines are for sh. For {}, set the same with setenv in ~/.cshrc.", user.shell);
    }
    return step;
}

/// The commands mean the same to fish and sh; `now` is the dialect of the one that runs them.
Step lasting_fish_step(const Change& change, std::string_view topic, const Dialect& now) {
    const std::string file = fmt::format("~/.config/fish/conf.d/cudacheck-{}.fish", topic);
    Step step{.title = title_of(change), .commands = write_file(file, change, fish)};
    append(step.commands, terminal_lines(change, now));
    step.edits = {file};

    return step;
}

} // namespace

std::string title_of(const Change& change) {
    std::vector<std::string> parts;
    for (const Variable& variable : change.variables) {
        parts.push_back("set " + variable.name);
    }
    for (const std::string& name : change.unset) {
        parts.push_back("unset " + name);
    }
    for (const remedy::EditSearchPath& path : change.paths) {
        if (!path.remove.empty()) {
            parts.push_back(fmt::format("take {} off {}", join_prose(path.remove), path.variable));
        }
        if (!path.prepend.empty()) {
            parts.push_back(fmt::format("put {} on {}", join_prose(path.prepend), path.variable));
        }
    }
    std::string title = join_prose(parts);
    if (!title.empty()) {
        title.front() = static_cast<char>(title.front() - 'a' + 'A');
    }
    return title;
}

Step change_step(const Change& change, bool persist, const InstallSite& site) {
    const System& system = site.machine.system;
    if (system.is_windows()) {
        return registry_step(change, site.machine);
    }
    const bool uses_fish = system.user.shell == "fish";
    if (persist) {
        return uses_fish ? lasting_fish_step(change, "toolkit", fish)
                         : lasting_posix_step(change, "toolkit", system.user);
    }
    return {.title = title_of(change),
            .commands = terminal_lines(change, uses_fish ? fish : posix),
            .note = "This lasts for this terminal. If a start-up file or job script sets it, change it there too."};
}

} // namespace cudacheck::environment

namespace cudacheck::shell {

Step environment_step(const std::vector<remedy::EditSearchPath>& paths, const std::vector<Variable>& variables,
                      const InstallSite& site, std::string_view topic) {
    const environment::Change change{.paths = paths, .variables = variables};
    const System& system = site.machine.system;
    if (system.is_windows()) {
        return environment::registry_step(change, site.machine);
    }
    if (system.user.shell != "fish") {
        return environment::lasting_posix_step(change, topic, system.user);
    }
    Step step = environment::lasting_fish_step(change, topic, environment::posix);
    step.note = "Run these lines in sh or bash. New fish terminals get the same settings.";
    return step;
}

} // namespace cudacheck::shell
