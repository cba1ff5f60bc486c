#include "shell/writer.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

namespace cudacheck::shell {
namespace {

constexpr std::size_t longest_line = 130;

/// An address does not count: a line is no easier to read for being broken before one.
std::size_t width_of(const std::string& word) { return contains(word, "://") ? 1 : word.size() + 1; }

std::string broken_into_lines(const Words& quoted, std::string_view continuation) {
    std::string text;
    std::size_t used = 0;
    for (std::size_t index = 0; index < quoted.size(); ++index) {
        const std::string& word = quoted[index];
        // An option stays beside its value.
        const bool has_value =
            word.starts_with("--") && index + 1 < quoted.size() && !quoted[index + 1].starts_with('-');
        if (used > 0 && used + width_of(word) + (has_value ? width_of(quoted[index + 1]) : 0) > longest_line) {
            text += std::string(continuation) + "\n ";
            used = 1;
        }
        text += (text.empty() ? "" : " ") + word;
        used += width_of(word);
        if (has_value) {
            text += " " + quoted[++index];
            used += width_of(quoted[index]);
        }
    }
    return text;
}

} // namespace

Writer Writer::for_scripts(const System& system, bool root) {
    return {system, system.is_windows() ? Dialect::PowerShell : Dialect::Posix, false, root};
}

std::string Writer::sudo() const { return root && !system.user.is_root && !is_powershell() ? "sudo " : ""; }

std::string Writer::command(const Words& words, const std::vector<Variable>& variables) const {
    Words quoted = sudo().empty() ? Words() : Words{"sudo"};
    std::string settings;
    for (const auto& [name, value] : variables) {
        if (is_powershell()) {
            settings += "$env:" + name + " = " + powershell_string(value) + (for_person ? "\n" : "; ");
        } else {
            quoted.push_back(name + "=" + word(value));
        }
    }
    // A quoted program is only a string to PowerShell.
    if (is_powershell() && word(words.front()) != words.front()) {
        quoted.emplace_back("&");
    }
    for (const std::string& one : words) {
        quoted.push_back(word(one));
    }
    return settings + (for_person ? broken_into_lines(quoted, is_powershell() ? " `" : " \\") : join(quoted, " "));
}

std::string Writer::users_command(const Words& words) const {
    return Writer{system, dialect, for_person, false}.command(words);
}

std::string Writer::pipe(const Lines& commands) const {
    const std::string one_line = join(commands, " | ");
    return for_person && one_line.size() > longest_line ? join(commands, " |\n  ") : one_line;
}

std::string Writer::print(const Lines& lines) const {
    // Some shells' echo acts on backslashes.
    const bool suits_echo = lines.size() == 1 && !contains(lines[0], "\\") && !lines[0].starts_with('-');
    Words words = suits_echo ? Words{"echo"} : Words{"printf", R"(%s\n)"};
    if (for_person && lines.size() > 2) {
        Lines quoted{users_command(words)};
        for (const std::string& line : lines) {
            quoted.push_back(word(line));
        }
        return join(quoted, " \\\n  ");
    }
    append(words, lines);
    return users_command(words);
}

std::string Writer::into_file(const std::string& source, const std::string& path, bool appends) const {
    if (sudo().empty()) {
        return source + (appends ? " >> " : " > ") + word(path);
    }
    return pipe(
        {source, command(appends ? Words{"tee", "-a", path} : Words{"tee", path}) + (for_person ? "" : " >/dev/null")});
}

std::string Writer::below(const std::string& base, std::string_view relative) const {
    const std::string path = join_path(base, relative);
    return system.is_windows() ? replace_all(path, "/", "\\") : path;
}

std::string powershell_list(const Words& items) {
    Words strings;
    for (const std::string& item : items) {
        strings.push_back(powershell_string(item));
    }
    return join(strings, ", ");
}

} // namespace cudacheck::shell
