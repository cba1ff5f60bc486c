#include "detector/python/owners/projects.hpp"

#include "cudacheck/core/checksum.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/host/decode.hpp"
#include "detector/python/owners/manifest.hpp"

#include <utility>

namespace cudacheck {
namespace {

using Selector = PythonEnvironment::Selector;

constexpr std::size_t longest_manifest = std::size_t{1} << 20U;

std::string real(const Host& host, const std::string& path) { return host.resolve(path).value_or(path); }

std::string uv_environment(const Host& host, const std::string& project) {
    const std::string named = host.variable("UV_PROJECT_ENVIRONMENT").value_or("");
    return join_path(project, named.empty() ? ".venv" : named);
}

/// Poetry names an environment after the start of its project folder's SHA-256, in URL-safe base64.
std::string poetry_mark(const Host& host, const std::string& project) {
    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    const std::string folder = host.is_windows() ? lowercase(real(host, project)) : real(host, project);
    const std::int64_t bits = *parse_integer(Checksum::of(Checksum::Kind::Sha256, folder).substr(0, 12), 16);
    std::string mark = "-";
    for (int shift = 42; shift >= 0; shift -= 6) {
        mark += alphabet[static_cast<std::size_t>(bits >> shift) % alphabet.size()];
    }
    return mark + "-py";
}

std::string poetry_environment(const Host& host, const std::string& project) {
    if (std::string inside = join_path(project, ".venv"); host.is_folder(inside)) {
        return inside;
    }
    const std::string folder = poetry_environments_folder(host);
    const std::string mark = poetry_mark(host, project);
    // Of several Pythons, `poetry env use` notes the chosen one as `[NAME-HASH]` and `minor = "3.12"`.
    const std::string choices = host.read(join_path(folder, "envs.toml")).value_or("");
    const std::string_view choice = after(choices, mark.substr(0, mark.size() - 3)).value_or("");
    const std::string series(before(after(choice, "minor = \"").value_or(""), "\""));
    const std::vector<std::string> all = host.children(folder);
    const std::string* found = find_first(all, [&](const std::string& one) { return contains(one, mark + series); });
    return found != nullptr ? *found : "";
}

bool has_lock(const Host& host, const std::string& folder, const char* name) {
    return host.is_file(join_path(folder, name));
}

/// Empty when there is none.
std::string nearest_locked_folder(const Host& host) {
    for (std::string folder = host.identity().working_folder, last; folder != last;
         last = std::exchange(folder, parent_path(folder))) {
        if (any_of(spelled("uv.lock", "pixi.lock", "poetry.lock"),
                   [&](std::string_view lock) { return host.is_file(join_path(folder, lock)); })) {
            return folder;
        }
    }
    return {};
}

/// pixi leaves a note in each environment. A project may have been moved since, so its usual place counts first.
std::optional<Manifest> pixi_manifest(const Host& host, const std::string& prefix) {
    const Result<Json> note = parse_json(host.read(join_path(prefix, "conda-meta/pixi")).value_or(""));
    const Json* path = note ? member_of(*note, "manifest_path") : nullptr;
    if (path == nullptr || !path->is_string()) {
        return std::nullopt;
    }
    const std::string noted = path->get<std::string>();
    const std::string above = parent_path(parent_path(prefix));
    const std::string file = file_name(above) == ".pixi" ? join_path(parent_path(above), file_name(noted)) : noted;
    return host.is_file(file) ? std::optional(Manifest{file, file_name(prefix)}) : std::nullopt;
}

/// Which tool fills a venv from this folder's files.
std::optional<PythonManager> owner_in(const Host& host, const std::string& folder, const PythonEnvironment& python) {
    const auto is_it = [&](const std::string& prefix) {
        return same_path(real(host, prefix), real(host, python.prefix));
    };
    const bool is_inside = is_it(join_path(folder, ".venv"));
    const bool of_uv = has_lock(host, folder, "uv.lock") && (is_inside || is_it(uv_environment(host, folder)));
    const bool of_poetry = has_lock(host, folder, "poetry.lock") &&
                           (is_inside || contains(file_name(python.prefix), poetry_mark(host, folder)));
    // With both lock files, the one whose tool made the venv counts.
    if (of_uv && (!of_poetry || python.manager == PythonManager::Uv)) {
        return PythonManager::Uv;
    }
    return of_poetry ? std::optional(PythonManager::Poetry) : std::nullopt;
}

void find_venv_project(const Host& host, PythonEnvironment& python) {
    std::vector<std::string> folders{parent_path(python.prefix), nearest_locked_folder(host)};
    // A project that is installed in its own environment is on the import path, itself or its `src`.
    for (const std::string& site : python.site_folders) {
        append(folders, {site, parent_path(site)});
    }
    for (const std::string& folder : folders) {
        if (const auto owner = folder.empty() ? std::nullopt : owner_in(host, folder, python)) {
            python.manager = *owner;
            python.manifest = Manifest{join_path(folder, "pyproject.toml")};
            return;
        }
    }
}

} // namespace

std::string poetry_environments_folder(const Host& host) {
    const auto variable = [&](const char* name) { return host.variable(name).value_or(""); };
    if (std::string named = variable("POETRY_VIRTUALENVS_PATH"); !named.empty()) {
        return named;
    }
    std::string cache = variable("POETRY_CACHE_DIR");
    if (cache.empty() && host.is_windows()) {
        cache = join_path(variable("LOCALAPPDATA"), "pypoetry/Cache");
    } else if (cache.empty()) {
        const std::string caches = variable("XDG_CACHE_HOME");
        cache = join_path(caches.empty() ? join_path(variable("HOME"), ".cache") : caches, "pypoetry");
    }
    return join_path(cache, "virtualenvs");
}

std::optional<ProjectEnvironment> nearest_project_environment(const Host& host) {
    const std::string folder = nearest_locked_folder(host);
    if (folder.empty()) {
        return std::nullopt;
    }
    if (has_lock(host, folder, "uv.lock")) {
        return ProjectEnvironment{uv_environment(host, folder), Selector::UvProject};
    }
    return has_lock(host, folder, "pixi.lock")
               ? ProjectEnvironment{join_path(folder, ".pixi/envs/default"), Selector::PixiProject}
               : ProjectEnvironment{poetry_environment(host, folder), Selector::PoetryProject};
}

void find_owning_project(const Host& host, const FrameworkCatalog& catalog, PythonEnvironment& python) {
    if (python.kind == PythonEnvironment::Kind::Venv) {
        find_venv_project(host, python);
    } else if (python.kind == PythonEnvironment::Kind::Conda) {
        python.manifest = pixi_manifest(host, python.prefix);
        python.manager = python.manifest ? PythonManager::Pixi : python.manager;
    }
    if (python.manifest) {
        python.project = parent_path(python.manifest->path);
        const std::string text = decode_text(host.read_up_to(python.manifest->path, longest_manifest).value_or(""));
        read_manifest(text, python.manager, catalog, *python.manifest);
    }
}

} // namespace cudacheck
