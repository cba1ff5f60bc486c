#include "app/install/state.hpp"
#include "app/toolkit/lasting.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/detector/system/shell_folder.hpp"
#include "cudacheck/shell/variables.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cudacheck::toolkits::start_up {
namespace {

using install_state::full_path;
using shell::Dialect;
using shell::dialect_of;
using shell::Lines;
using shell::UserShell;

/// Plans keep their toolkit's variables under the same topic.
constexpr const char* topic = "toolkit";
constexpr const char* first_mark = "# >>> cudacheck toolkit >>>";
constexpr const char* last_mark = "# <<< cudacheck toolkit <<<";

User user_of(const Host& host, UserShell shell) {
    return {.shell = std::string(name_of(shell)), .shell_folder = moved_shell_folder(host, name_of(shell))};
}

std::string settings_path(const Host& host, Dialect dialect) {
    return full_path(host, dialect == Dialect::Fish ? shell::fish_settings_file(topic, user_of(host, UserShell::Fish))
                                                    : shell::settings_file(topic));
}

/// Not for fish.
std::string start_up_path(const Host& host, UserShell shell) {
    return full_path(host, shell::startup_file(user_of(host, shell)));
}

/// Each keeps its carriage return, so that the user's lines go back byte for byte.
Lines lines_of(const Host& host, const std::string& path) {
    const Result<std::string> text = host.read(path);
    if (!text && (!text.not_found() || has(host.children(parent_path(path), file_name(path)), path))) {
        throw InputError("cannot read " + text.error().message);
    }
    Lines lines;
    for (const std::string_view line : text ? split(*text, '\n') : std::vector<std::string_view>()) {
        lines.emplace_back(line);
    }
    if (!lines.empty() && lines.back().empty()) {
        lines.pop_back();
    }
    return lines;
}

std::string text_of(const Lines& lines) { return lines.empty() ? "" : join(lines, "\n") + "\n"; }

bool is_line(std::string_view line, std::string_view text) { return before(line, "\r") == text; }

/// It reads our file. Its line is not a plan's, so that undoing a plan leaves it.
Lines reading_block() {
    return {first_mark, fmt::format("[ ! -f {0} ] || . {0}", shell::settings_file(topic)), last_mark};
}

/// Takes out the block and a plan's line, and nothing that the user put between the marks. Gives the place of the last.
std::optional<std::size_t> take_out_reading(Lines& lines) {
    Lines ours = reading_block();
    ours.push_back(shell::reading_line(shell::settings_file(topic)));
    Lines kept;
    std::optional<std::size_t> place;
    for (const std::string& line : lines) {
        if (any_of(ours, [&](const std::string& one) { return is_line(line, one); })) {
            place = kept.size();
        } else {
            kept.push_back(line);
        }
    }
    lines = kept;
    return place;
}

/// Whether the folder, or a place in it, is written in the line, whole or from the home folder on.
bool mentions(const Host& host, std::string_view line, const std::string& folder) {
    const std::string home = host.resolve(full_path(host, "~")).value_or("/");
    Words spellings{folder, replace_all(folder, "'", R"('\'')"), replace_all(folder, "'", R"(\')")};
    if (is_inside(folder, home) && folder.size() > home.size() + 1) {
        for (const char* start : {"~/", "~/'", "$HOME/", "${HOME}/", "\"$HOME\"/", "\"$HOME\"'/"}) {
            spellings.push_back(start + folder.substr(home.size() + 1));
        }
    }
    return any_of(spellings, [&](const std::string& spelling) {
        for (auto rest = after(line, spelling); rest; rest = after(*rest, spelling)) {
            if (rest->empty() || contains("/:'\" ;)\r", rest->substr(0, 1))) {
                return true;
            }
        }
        return false;
    });
}

/// `/usr` is in many a line that has nothing to do with its toolkit.
bool leads_to(const Host& host, std::string_view line, const Toolkit& toolkit) {
    const bool is_usr = toolkit.path == "/usr" || toolkit.path == "/usr/local";
    return is_usr ? trim(line).ends_with(toolkit.path) || contains(line, toolkit.path + "/bin/nvcc")
                  : mentions(host, line, toolkit.path);
}

bool assigns(std::string_view line, const std::string& name, Dialect dialect) {
    return line.starts_with(shell::assignment(name, dialect));
}

/// The lines of our file that `use` wrote, apart from those of plans and fixes.
struct Settings {
    Lines chosen;
    Lines others;
};

Settings settings_in(const Host& host, Dialect dialect) {
    Settings settings{.others = lines_of(host, settings_path(host, dialect))};
    Lines& lines = settings.others;
    const auto first =
        std::find_if(lines.begin(), lines.end(), [](const auto& one) { return is_line(one, first_mark); });
    const auto last = std::find_if(first, lines.end(), [](const auto& one) { return is_line(one, last_mark); });
    if (last != lines.end()) {
        settings.chosen.assign(first, last + 1);
        lines.erase(first, last + 1);
    }
    std::erase_if(lines, [](const std::string& one) { return is_line(one, first_mark) || is_line(one, last_mark); });
    return settings;
}

bool sets_home_to(const Host& host, const Lines& lines, const Toolkit& toolkit, Dialect dialect) {
    const auto last = std::find_if(lines.rbegin(), lines.rend(),
                                   [&](const std::string& line) { return assigns(line, "CUDA_HOME", dialect); });
    const std::string whole = shell::assignment("CUDA_HOME", dialect) + shell::quote(toolkit.path, dialect);
    return last != lines.rend() &&
           (is_line(*last, whole) || (has_own_folder(host, toolkit) && mentions(host, *last, toolkit.path)));
}

std::string settings_text(const Host& host, const Choice& choice, const action::ChangeVariables& change,
                          Dialect dialect) {
    Lines lines = settings_in(host, dialect).others;
    std::erase_if(lines, [&](const std::string& line) {
        return any_of(change.set, [&](const Variable& one) { return assigns(line, one.name, dialect); }) ||
               ((assigns(line, "PATH", dialect) || assigns(line, "LD_LIBRARY_PATH", dialect)) &&
                any_of(choice.machine.toolkits,
                       [&](const Toolkit& one) { return has_own_folder(host, one) && leads_to(host, line, one); }));
    });
    append(lines, {first_mark, "# `cudacheck toolkit use` rewrites these lines."});
    for (const Toolkit& other : Switch(host, choice).conda_toolkits_to_drop()) {
        const remedy::EditSearchPath path{.variable = "PATH", .remove = {join_path(other.path, "bin")}};
        lines.push_back(fmt::format(
            R"([ "{}" = {} ] || {})", dialect == Dialect::Fish ? "$CONDA_PREFIX" : "${CONDA_PREFIX-}",
            shell::quote(other.path, dialect), shell::terminal_lines({.paths = {{path}}}, dialect).front()));
    }
    append(lines, shell::terminal_lines(change, dialect));
    lines.emplace_back(last_mark);
    return text_of(lines);
}

/// Some lines of one of the user's files.
struct Excerpt {
    std::string path;
    Lines lines;
    std::size_t first = 0;
};

/// What the shell reads after its main start-up file, or for fish after ours.
std::vector<Excerpt> later_files(const Host& host, UserShell shell) {
    Words paths;
    if (shell == UserShell::Fish) {
        const std::string ours = settings_path(host, Dialect::Fish);
        paths = host.children(parent_path(ours));
        std::erase_if(paths, [&](const std::string& path) { return path <= ours || !path.ends_with(".fish"); });
        paths.push_back(join_path(parent_path(parent_path(ours)), "config.fish"));
    } else if (shell == UserShell::Zsh) {
        paths = {join_path(parent_path(start_up_path(host, shell)), ".zlogin")};
    } else if (shell == UserShell::Bash) {
        // A login reads the first of these that is there.
        for (const char* name : {"~/.profile", "~/.bash_login", "~/.bash_profile"}) {
            paths = host.exists(full_path(host, name)) ? Words{full_path(host, name)} : paths;
        }
    }
    std::vector<Excerpt> files;
    for (const std::string& path : paths) {
        if (host.is_file(path) && host.can(Access::Read, path)) {
            files.push_back({path, lines_of(host, path)});
        }
    }
    return files;
}

/// Whether the line gives a value to one of CUDA's variables, puts CUDA on a search path, or loads its module.
bool sets_cuda(const Host& host, std::string_view line, const std::vector<Toolkit>& toolkits) {
    const std::vector<std::string_view> parts = words(before(line, " #"));
    if (parts.empty() || parts.front().starts_with('#') || parts.front() == "alias") {
        return false;
    }
    const auto sets = [&](std::string_view name) {
        return any_of(parts, [&](std::string_view word) {
            const std::string_view left = before(before(word, "="), "+");
            return left == name && (word != name || has(parts, "set") || has(parts, "unset"));
        });
    };
    const bool names_cuda = icontains(before(line, " #"), "cuda") ||
                            any_of(toolkits, [&](const Toolkit& one) { return leads_to(host, line, one); });
    // With CUDA_HOME, a line follows the choice.
    const bool follows = contains(line, "$CUDA_HOME") || contains(line, "${CUDA_HOME");
    const bool changes_path = any_of(spelled("PATH", "path", "LD_LIBRARY_PATH"), sets) || has(parts, "fish_add_path") ||
                              has(parts, "module") || has(parts, "ml") || has(parts, "activate");
    return !follows &&
           (any_of(root_variables, sets) || any_of(compiler_variables, sets) || (changes_path && names_cuda));
}

void note_overrides(const Host& host, const Choice& choice, const Excerpt& file, Words& notes) {
    for (std::size_t index = file.first; index < file.lines.size(); ++index) {
        const std::string& line = file.lines[index];
        if (sets_cuda(host, line, choice.machine.toolkits.items) && !leads_to(host, line, choice.toolkit)) {
            notes.push_back(fmt::format("Line {} of {} is read later and can override this choice; take it out: {}",
                                        index + 1, file.path, trim(line)));
        }
    }
}

/// Skips what a login reads before ~/.bashrc, and says so if it does not read that at all.
void follow_login(std::vector<Excerpt>& files, Words& notes) {
    for (Excerpt& file : files) {
        const auto reads = std::find_if(file.lines.rbegin(), file.lines.rend(), [](const std::string& line) {
            return contains(line, ".bashrc") && !trim(line).starts_with('#');
        });
        file.first = static_cast<std::size_t>(file.lines.rend() - reads);
        if (reads == file.lines.rend()) {
            file.first = file.lines.size();
            notes.push_back(fmt::format(
                "{} does not read ~/.bashrc, so a login, as by ssh, goes without this choice. Add to it: . ~/.bashrc",
                file.path));
        }
    }
}

} // namespace

bool chooses(const Host& host, const Toolkit& toolkit, UserShell shell) {
    const Dialect dialect = dialect_of(shell);
    if (!is_absolute_path(host.variable("HOME").value_or("")) ||
        !host.can(Access::Read, settings_path(host, dialect))) {
        return false;
    }
    const bool is_read = dialect == Dialect::Fish ||
                         contains(host.read(start_up_path(host, shell)).value_or(""), shell::settings_file(topic));
    return is_read && sets_home_to(host, lines_of(host, settings_path(host, dialect)), toolkit, dialect);
}

void choose(const Host& host, const Choice& choice, UserShell shell, Memory& memory, ToolkitChange& change) {
    const Switch to(host, choice);
    std::vector<FileChange>& files = change.lasting.files;
    if (to.needs_launcher()) {
        files.push_back({join_path(launcher_folder(host, choice.toolkit), "nvcc"),
                         fmt::format("#!/bin/sh\nexec {} \"$@\"\n", shell::quote(choice.toolkit.nvcc)), true});
    }
    const action::ChangeVariables variables = to.lasting(memory);
    for (const Dialect dialect : {Dialect::Posix, Dialect::Fish}) {
        // The other kind of shell must not keep an earlier choice.
        if (dialect == dialect_of(shell) || host.exists(settings_path(host, dialect))) {
            files.push_back({settings_path(host, dialect), settings_text(host, choice, variables, dialect)});
        }
    }
    if (shell != UserShell::Fish) {
        Excerpt main{start_up_path(host, shell)};
        main.lines = lines_of(host, main.path);
        main.first = take_out_reading(main.lines).value_or(main.lines.size());
        const Lines block = reading_block();
        main.lines.insert(main.lines.begin() + static_cast<std::ptrdiff_t>(main.first), block.begin(), block.end());
        main.first += block.size();
        files.push_back({main.path, text_of(main.lines)});
        note_overrides(host, choice, main, change.notes);
    }
    std::vector<Excerpt> later = later_files(host, shell);
    if (shell == UserShell::Bash) {
        follow_login(later, change.notes);
    }
    for (const Excerpt& file : later) {
        note_overrides(host, choice, file, change.notes);
    }
}

void forget(const Host& host, const Toolkit& toolkit, ToolkitChange& change) {
    std::vector<FileChange>& files = change.lasting.files;
    files.push_back({launcher_folder(host, toolkit)});
    bool reads_nothing = false;
    for (const Dialect dialect : {Dialect::Posix, Dialect::Fish}) {
        const std::string path = settings_path(host, dialect);
        const Settings settings = settings_in(host, dialect);
        const bool drops_choice = sets_home_to(host, settings.chosen, toolkit, dialect);
        const Lines all = lines_of(host, path);
        Lines kept = drops_choice ? settings.others : all;
        std::erase_if(kept, [&](const std::string& line) {
            return has(settings.others, line) && leads_to(host, line, toolkit) &&
                   (toolkit.origin != Origin::Conda || contains(line, "CUDA"));
        });
        if (kept != all) {
            files.push_back({path, kept.empty() ? std::nullopt : std::optional(text_of(kept))});
            reads_nothing = reads_nothing || (kept.empty() && dialect == Dialect::Posix);
        }
    }
    for (const UserShell shell : {UserShell::Bash, UserShell::Zsh, UserShell::Sh, UserShell::Fish}) {
        std::vector<Excerpt> own = later_files(host, shell);
        if (const std::string path = start_up_path(host, shell); shell != UserShell::Fish && host.is_file(path)) {
            own.push_back({path, lines_of(host, path)});
            if (reads_nothing && take_out_reading(own.back().lines)) {
                files.push_back({path, text_of(own.back().lines)});
            }
        }
        for (const Excerpt& file : own) {
            for (const std::string& line : file.lines) {
                if (has_own_folder(host, toolkit) && sets_cuda(host, line, {toolkit}) &&
                    leads_to(host, line, toolkit)) {
                    add_once(change.notes, fmt::format("Take your own line out of {}: {}", file.path, trim(line)));
                }
            }
        }
    }
}

} // namespace cudacheck::toolkits::start_up
