#include "cudacheck/shell/variables.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "shell/writer.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {
namespace {

using action::ChangeVariables;

std::string prepending(const remedy::EditSearchPath& path, Dialect dialect) {
    Words folders;
    for (const std::string& folder : path.prepend) {
        folders.push_back(quote(folder.starts_with("~/") ? shell_value::home + folder.substr(1) : folder, dialect));
    }
    const std::string& name = path.variable;
    if (dialect == Dialect::Fish) {
        return fmt::format("{}{} ${}", assignment(name, dialect), join(folders, " "), name);
    }
    // An empty entry in a search path means the current folder, so no separator is left dangling. PATH is never empty.
    return assignment(name, dialect) + join(folders, ":") +
           (name == "PATH" ? R"(:"$PATH")" : fmt::format(R"("${{{0}:+:${0}}}")", name));
}

Lines removal_lines(const ChangeVariables& change, Dialect dialect) {
    const bool is_fish = dialect == Dialect::Fish;
    Lines lines;
    for (const remedy::EditSearchPath& path : change.paths) {
        std::string patterns;
        for (const std::string& folder : path.remove) {
            patterns += " -e " + quote(folder, dialect);
        }
        if (!patterns.empty()) {
            // For an empty list fish's printf would give an empty entry, which means the current folder.
            lines.push_back(fmt::format(
                fmt::runtime(is_fish ? R"(set -gx {0} (string join -- \n ${0} | grep -vxF{1}))"
                                     : R"({0}=$(printf '%s\n' "${{{0}-}}" | tr : '\n' | grep -vxF{1} | paste -sd: -))"),
                path.variable, patterns));
        }
    }
    for (const std::string& name : change.unset) {
        lines.push_back((is_fish ? "set -e " : "unset ") + name);
    }
    return lines;
}

Lines assignment_lines(const ChangeVariables& change, Dialect dialect) {
    Lines lines;
    for (const auto& [name, value] : change.set) {
        lines.push_back(assignment(name, dialect) + quote(value, dialect));
    }
    for (const remedy::EditSearchPath& path : change.paths) {
        if (!path.prepend.empty()) {
            lines.push_back(prepending(path, dialect));
        }
    }
    return lines;
}

/// The variables whose earlier lines give way. A whole new toolkit also retires the old one's libraries and names.
Words replaced_variables(const ChangeVariables& change) {
    Words names;
    for (const Variable& variable : change.set) {
        names.push_back(variable.name);
    }
    for (const remedy::EditSearchPath& path : change.paths) {
        if (!path.prepend.empty()) {
            names.push_back(path.variable);
        }
    }
    if (has(names, "CUDA_HOME") && has(names, "PATH")) {
        add_once(names, "LD_LIBRARY_PATH");
        add_once(names, "CUDA_PATH");
        add_once(names, "CUDACXX");
    }
    return names;
}

/// Commands that add the change to a file of ours, which is for the user's own shell. A script's also take the lines
/// out that it replaces, and so may run any number of times.
Lines update_file(const std::string& file, const ChangeVariables& change, const Writer& writer) {
    const Dialect own = dialect_of(writer.system);
    const auto add = [&](const std::string& line) { return writer.into_file(writer.print({line}), file, true); };
    Lines commands{writer.command({"mkdir", "-p", parent_path(file)})};
    if (!writer.for_person) {
        commands.push_back(writer.command({"touch", file}));
    }
    for (const std::string& line : removal_lines(change, own)) {
        commands.push_back((writer.for_person ? "" : writer.command({"grep", "-qxF", line, file}) + " || ") +
                           add(line));
    }
    Words stale;
    for (const std::string& name : replaced_variables(change)) {
        stale.push_back(fmt::format("/^{}/d", assignment(name, own)));
    }
    if (!writer.for_person && !stale.empty()) {
        commands.push_back(writer.command({"sed", "-i", join(stale, ";"), file}));
    }
    for (const std::string& line : assignment_lines(change, own)) {
        commands.push_back(add(line));
    }
    return commands;
}

Fragment lasting_for_posix(const ChangeVariables& change, const Writer& writer) {
    const std::string file = settings_file(change.topic);
    const std::string name = file.substr(2);
    const std::string startup = startup_file(writer.system.user);
    Lines commands = update_file(file, change, writer);
    // The start-up file may lack its last line break.
    const std::string add = fmt::format(R"(printf '\n%s\n' '{}' >> {})", reading_line(file), writer.word(startup));
    append(commands, {writer.for_person ? add : fmt::format("grep -qsF {} {} || {}", name, writer.word(startup), add),
                      ". " + file});
    return {.commands = commands, .edits = {file, startup}};
}

Fragment lasting_for_fish(const ChangeVariables& change, const Writer& writer) {
    const std::string file = fish_settings_file(change.topic, writer.system.user);
    Lines commands = update_file(file, change, writer);
    append(commands, writer.for_person ? Lines{"source " + writer.word(file)} : terminal_lines(change, writer.dialect));
    return {.commands = commands, .edits = {file}};
}

} // namespace

std::string assignment(const std::string& name, Dialect dialect) {
    return dialect == Dialect::Fish ? "set -gx " + name + " " : "export " + name + "=";
}

Lines terminal_lines(const ChangeVariables& change, Dialect dialect) {
    Lines lines = removal_lines(change, dialect);
    append(lines, assignment_lines(change, dialect));
    for (const remedy::RaiseLimit& raise : change.limits) {
        const std::string limit =
            fmt::format("-{} {}", ulimit_option(raise.resource), raise.to ? std::to_string(*raise.to) : "unlimited");
        if (raise.hard) {
            lines.push_back("ulimit -H " + limit);
        }
        lines.push_back("ulimit -S " + limit);
    }
    return lines;
}

std::string startup_file(const User& user) {
    if (user.shell.empty() || user.shell == "bash") {
        return "~/.bashrc";
    }
    return user.shell == "zsh" ? join_path(user.shell_folder.empty() ? "~" : user.shell_folder, ".zshrc")
                               : "~/.profile";
}

std::string settings_file(const std::string& topic) { return fmt::format("~/.config/cudacheck/{}.sh", topic); }

std::string fish_settings_file(const std::string& topic, const User& user) {
    return fmt::format("{}/conf.d/cudacheck-{}.fish", user.shell_folder.empty() ? "~/.config/fish" : user.shell_folder,
                       topic);
}

std::string reading_line(const std::string& file) { return fmt::format("if [ -f {0} ]; then . {0}; fi", file); }

Fragment write(const ChangeVariables& change, const Writer& writer) {
    if (writer.is_powershell()) {
        return write_to_registry(change, writer);
    }
    if (change.topic.empty()) {
        return {terminal_lines(change, writer.dialect)};
    }
    return dialect_of(writer.system) == Dialect::Fish ? lasting_for_fish(change, writer)
                                                      : lasting_for_posix(change, writer);
}

} // namespace cudacheck::shell
