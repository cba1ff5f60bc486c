#include "detector/environments/sources.hpp"

#include "detector/python/owners/projects.hpp"

#include "cudacheck/core/document.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/host/decode.hpp"

namespace cudacheck::environments {
namespace {

using Kind = FoundEnvironment::Kind;

std::string below(const std::string& folder, const std::string& relative) {
    return folder.empty() || relative.empty() ? folder : join_path(folder, relative);
}

/// The folders that `poetry config` has chosen.
Paths configured_for_poetry(const Host& host, Unread& unread) {
    std::string file = below_variable(host, "POETRY_CONFIG_DIR", "config.toml");
    if (file.empty()) {
        file = below_variable(host, host.is_windows() ? "APPDATA" : "XDG_CONFIG_HOME", "pypoetry/config.toml");
    }
    file = file.empty() ? below(home_folder(host), ".config/pypoetry/config.toml") : file;
    const std::string text = saved_text(host, file, unread).value_or("");
    const Result<Document> settings = parse_toml(text);
    if (!settings) {
        unread.push_back({file, "line " + settings.error().message});
        return {};
    }
    const std::string& cache = (*settings)["cache-dir"].text;
    return {expanded(host, replace_all((*settings)["virtualenvs"]["path"].text, "{cache-dir}", cache)),
            below(expanded(host, cache), "virtualenvs")};
}

} // namespace

std::string home_folder(const Host& host) { return below_variable(host, host.is_windows() ? "USERPROFILE" : "HOME"); }

std::string below_variable(const Host& host, const char* variable, const std::string& relative) {
    const std::string value = host.variable(variable).value_or("");
    return value.empty() ? "" : below(normal_path(join_path(host.identity().working_folder, value)), relative);
}

std::string below_user_data(const Host& host, const std::string& relative) {
    const std::string named = below_variable(host, host.is_windows() ? "APPDATA" : "XDG_DATA_HOME", relative);
    return named.empty() ? below(below(home_folder(host), ".local/share"), relative) : named;
}

std::string expanded(const Host& host, std::string_view path) {
    std::string result;
    if (path == "~" || path.starts_with("~/") || path.starts_with("~\\")) {
        result = home_folder(host);
        path.remove_prefix(1);
    }
    while (!path.empty()) {
        const std::size_t opening = path.starts_with("${") ? 2 : 1;
        const bool is_percent = path.starts_with('%') && host.is_windows();
        std::size_t end = opening;
        while (end < path.size() && (is_alphanumeric(path[end]) || path[end] == '_')) {
            ++end;
        }
        const bool is_variable = (is_percent || path.starts_with('$')) && end > opening;
        const auto value = is_variable ? host.variable(path.substr(opening, end - opening)) : std::nullopt;
        result += value.value_or(std::string(1, path.front()));
        path.remove_prefix(!value ? 1 : std::min(path.size(), end + (is_percent || opening == 2 ? 1 : 0)));
    }
    return result;
}

std::optional<std::string> saved_text(const Host& host, const std::string& path, Unread& unread) {
    constexpr std::size_t longest = std::size_t{1} << 20U;
    if (path.empty()) {
        return std::nullopt;
    }
    const auto bytes = host.read_up_to(path, longest);
    if (!bytes && !bytes.not_found()) {
        unread.push_back({path, bytes.error().cause.empty() ? bytes.error().message : bytes.error().cause});
    }
    if (!bytes) {
        return std::nullopt;
    }
    return replace_all(replace_all(decode_text(*bytes), "\r\n", "\n"), "\r", "\n");
}

std::vector<Shelf> tool_shelves(const Host& host, Unread& unread) {
    std::vector<Shelf> shelves;
    const auto add = [&](Kind kind, const Paths& folders) {
        for (const std::string& folder : folders) {
            if (is_absolute_path(folder)) {
                shelves.push_back({folder, kind});
            }
        }
    };
    const auto at_home = [home = home_folder(host)](const char* relative) { return below(home, relative); };
    add(Kind::UvTool, {below_variable(host, "UV_TOOL_DIR"), below_user_data(host, "uv/tools")});
    add(Kind::Pipx, {below_variable(host, "PIPX_HOME", "venvs"), below_variable(host, "PIPX_GLOBAL_HOME", "venvs"),
                     below_user_data(host, "pipx/venvs"), at_home(".local/pipx/venvs")});
    add(Kind::Poetry, {poetry_environments_folder(host)});
    add(Kind::Poetry, configured_for_poetry(host, unread));
    add(Kind::Pixi, {below_variable(host, "PIXI_HOME", "envs"), at_home(".pixi/envs")});
    add(Kind::Pyenv, {below_variable(host, "PYENV_ROOT", "versions"), at_home(".pyenv/versions")});
    const std::string workon = expanded(host, host.variable("WORKON_HOME").value_or(""));
    add(Kind::Virtualenvwrapper, {workon.empty() ? "" : join_path(home_folder(host), workon), at_home(".virtualenvs")});
    // pipenv's.
    add(Kind::Venv, {below_user_data(host, "virtualenvs")});
    if (host.is_windows()) {
        add(Kind::UvTool, {below_user_data(host, "uv/data/tools")});
        add(Kind::Pipx, {below_variable(host, "LOCALAPPDATA", "pipx/pipx/venvs"), at_home("pipx/venvs")});
        add(Kind::Pyenv, {at_home(".pyenv/pyenv-win/versions")});
    } else {
        add(Kind::Pipx, {"/opt/pipx/venvs"});
    }
    return shelves;
}

} // namespace cudacheck::environments
