#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/detector/system/shell_folder.hpp"
#include "detector/settings/settings.hpp"

namespace cudacheck {
namespace {

constexpr std::size_t longest_file = std::size_t{1} << 20U;

/// The files that the user's shell, a login and the active environments read.
std::vector<std::string> start_up_files(const Host& host) {
    const std::string home = host.variable("HOME").value_or("");
    const std::string shell = file_name(host.variable("SHELL").value_or(""));
    std::vector<std::string> files{"/etc/environment", "/etc/security/limits.conf"};
    append(files, host.children("/etc/security/limits.d"));
    const std::string moved = moved_shell_folder(host, shell);
    const std::string folder = !moved.empty() ? moved : shell == "fish" ? join_path(home, ".config/fish") : home;
    const auto add_own = [&](const std::vector<std::string>& names) {
        for (const std::string& name : home.empty() ? std::vector<std::string>() : names) {
            files.push_back(join_path(folder, name));
        }
    };
    append(files, {"/etc/profile"});
    append(files, host.children("/etc/profile.d"));
    if (shell == "fish") {
        append(files, host.children(join_path(folder, "conf.d")));
        add_own({"config.fish"});
    } else if (shell == "zsh") {
        append(files, {"/etc/zsh/zshenv", "/etc/zsh/zshrc"});
        if (!moved.empty()) {
            // This is the file that moves the others.
            files.push_back(join_path(home, ".zshenv"));
        }
        add_own({".zshenv", ".zprofile", ".zshrc"});
    } else if (shell.ends_with("csh")) {
        add_own({".cshrc", ".tcshrc", ".login"});
    } else {
        append(files, {"/etc/bash.bashrc", "/etc/bashrc"});
        add_own({".profile", ".bash_profile", ".bashrc", ".bash_aliases"});
    }
    if (const auto conda = host.variable("CONDA_PREFIX")) {
        append(files, host.children(join_path(*conda, "etc/conda/activate.d")));
        files.push_back(join_path(*conda, "conda-meta/state"));
    }
    if (const auto venv = host.variable("VIRTUAL_ENV")) {
        files.push_back(join_path(*venv, shell == "fish" ? "bin/activate.fish" : "bin/activate"));
    }
    return files;
}

/// What follows the name where a line assigns to it, in sh, fish, csh or conda's JSON.
std::optional<std::string_view> assigned(std::string_view line, const std::string& name) {
    if (const auto member = after(line, '"' + name + "\":")) {
        return member;
    }
    const std::vector<std::string_view> parts = words(line);
    const auto rest_from = [&](std::string_view word, std::size_t skipped) {
        return line.substr(static_cast<std::size_t>(word.data() - line.data()) + skipped);
    };
    bool exports = false;
    bool sets = false;
    for (const std::string_view word : parts) {
        // `NAME=value program` sets it for that program alone.
        const bool stands_alone =
            word.data() == parts.front().data() &&
            (parts.size() == 1 || word.ends_with(';') || parts[1].starts_with('#') || word.starts_with(name + "=\""));
        if (word.starts_with(name + "=") && (exports || stands_alone)) {
            return rest_from(word, name.size() + 1);
        }
        if (word == name && sets) {
            return rest_from(word, name.size());
        }
        exports = exports || word == "export" || word == "declare";
        sets = word == "set" || word == "setenv" || (sets && word.starts_with('-') && word != "-e");
    }
    return std::nullopt;
}

/// A line that spells out another value is not where this one came from.
bool sets_variable(std::string_view line, const Variable& variable) {
    const auto rest = contains(line, variable.name) ? assigned(line, variable.name) : std::nullopt;
    if (!rest) {
        return false;
    }
    std::string_view value = trim(*rest);
    const bool is_quoted = value.starts_with('"') || value.starts_with('\'');
    value = is_quoted ? before(value.substr(1), value.substr(0, 1)) : value.substr(0, value.find_first_of(" \t;"));
    return value == variable.value || value.find_first_of("$`~\\(") != std::string_view::npos;
}

bool sets_limit(std::string_view line, const ResourceLimit& limit) {
    constexpr auto items = spelled("as", "data", "stack", "fsize", "nofile", "nproc");
    const std::vector<std::string_view> parts = words(line);
    const std::string value = std::to_string(limit.soft.value_or(0));
    if (parts.size() >= 4 && parts[2] == items.at(static_cast<std::size_t>(limit.resource))) {
        return parts[3] == value;
    }
    for (std::size_t index = 1; has(parts, "ulimit") && index + 1 < parts.size(); ++index) {
        if (parts[index].starts_with('-') && parts[index].ends_with(ulimit_option(limit.resource))) {
            // Shells differ in the unit of a file's size.
            return before(parts[index + 1], ";") == value || contains(parts[index + 1], "$") ||
                   (limit.resource == Resource::FileSize && parse_integer(parts[index + 1]));
        }
    }
    return false;
}

} // namespace

std::vector<SettingOrigin> find_origins(const Host& host, const std::vector<Variable>& variables,
                                        const std::vector<ResourceLimit>& limits) {
    std::vector<SettingOrigin> origins;
    if (host.is_windows() || (variables.empty() && limits.empty())) {
        return origins;
    }
    for (const std::string& path : start_up_files(host)) {
        const std::string text = host.read_up_to(path, longest_file).value_or("");
        int number = 0;
        for (const std::string_view line : lines(text)) {
            ++number;
            if (trim(line).starts_with('#') || trim(line).starts_with("alias ")) {
                continue;
            }
            for (const Variable& variable : variables) {
                if (sets_variable(line, variable)) {
                    origins.push_back({.variable = variable.name, .path = path, .line = number});
                }
            }
            for (const ResourceLimit& limit : limits) {
                if (sets_limit(line, limit)) {
                    origins.push_back({.resource = limit.resource, .path = path, .line = number});
                }
            }
        }
    }
    return origins;
}

} // namespace cudacheck
