#include "detector/python/python_choice.hpp"

#include "detector/python/installed_packages.hpp"
#include "detector/python/owners/projects.hpp"
#include "detector/python/python_environment.hpp"
#include "detector/windows/places.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

#include <utility>

namespace cudacheck {
namespace {

using Selector = PythonEnvironment::Selector;

bool is_virtual(const Host& host, const std::string& prefix) { return host.is_file(join_path(prefix, "pyvenv.cfg")); }

bool is_venv_or_conda(const Host& host, const std::string& prefix) {
    return is_virtual(host, prefix) || host.is_folder(join_path(prefix, "conda-meta"));
}

bool has_framework(const Host& host, const FrameworkCatalog& catalog, const std::string& prefix) {
    const auto interpreter = interpreter_in(host, prefix);
    const auto python = interpreter ? read_python_layout(host, catalog, *interpreter) : std::nullopt;
    return python &&
           any_of(python->site_folders, [&](const std::string& site) { return holds_framework(host, catalog, site); });
}

/// uvx, `uv run --with`, `uv tool` and pipx make an environment to run a tool in, and nobody's code runs there.
bool serves_only_a_tool(const Host& host, const FrameworkCatalog& catalog, const std::string& prefix) {
    const auto is_uv_cache = [](const std::string& folder) {
        return starts_with_any(file_name(folder), {"archive-v", "builds-v", "environments-v"});
    };
    const std::string above = parent_path(prefix);
    return is_virtual(host, prefix) &&
           (is_uv_cache(above) || is_uv_cache(parent_path(above)) ||
            host.exists(join_path(prefix, "uv-receipt.toml")) ||
            host.exists(join_path(prefix, "pipx_metadata.json"))) &&
           !has_framework(host, catalog, prefix);
}

bool is_same_place(const Host& host, const std::string& left, const std::string& right) {
    return same_path(host.resolve(left).value_or(left), host.resolve(right).value_or(right));
}

class Candidates {
public:
    Candidates(const Host& host, const FrameworkCatalog& catalog) : host_(host), catalog_(catalog) {
        for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
            const std::string prefix = host.variable(variable).value_or("");
            if (is_absolute_path(prefix) && !serves_only_a_tool(host, catalog, prefix)) {
                active_.push_back(normal_path(prefix));
            }
        }
    }

    std::vector<PythonCandidate> list() && {
        const std::vector<std::string> on_path = walk_path();
        // `python -m cudacheck` names its interpreter, which in a notebook is not the one that is active.
        if (const std::string starter = host_.variable("CUDACHECK_PYTHON").value_or("");
            is_absolute_path(starter) && !serves_only_a_tool(host_, catalog_, interpreter_prefix(starter))) {
            list_.insert(list_.begin(), {starter, Selector::OwnProgram});
        }
        for (const std::string& prefix : active_) {
            if (!is_conda_base(prefix)) {
                add(prefix, Selector::Activation);
            }
        }
        add(own_environment(), Selector::OwnProgram);
        // Most shells activate conda's base unasked, so it yields to a project unless it holds a framework.
        const std::string* base = find_first(active_, [&](const std::string& one) { return is_conda_base(one); });
        const ProjectEnvironment project = nearest_project_environment(host_).value_or(ProjectEnvironment());
        if (base != nullptr && (project.prefix.empty() || has_framework(host_, catalog_, *base))) {
            add(*base, Selector::Activation);
        }
        add(project.prefix, project.selector);
        add(base != nullptr ? *base : "", Selector::Activation);
        add_each(host_.is_windows() ? windows::portable_pythons(host_) : Paths(), Selector::WorkingFolder);
        add_each(on_path, Selector::Path);
        add_each(host_.is_windows() ? windows::registered_pythons(host_) : Paths(), Selector::Registry);
        return std::move(list_);
    }

private:
    using Paths = std::vector<std::string>;

    void add(const std::string& prefix, Selector selector) {
        if (const auto interpreter = prefix.empty() ? std::nullopt : interpreter_in(host_, prefix)) {
            list_.push_back({*interpreter, selector});
        }
    }

    void add_each(const Paths& interpreters, Selector selector) {
        for (const std::string& interpreter : interpreters) {
            list_.push_back({interpreter, selector});
        }
    }

    bool is_conda_base(const std::string& prefix) const { return host_.exists(join_path(prefix, "condabin")); }

    /// Gives the first Pythons on `PATH`, and takes the environment that leads there: of several that are active, it
    /// was activated last.
    Paths walk_path() {
        // The second is the fallback for when the first is a shim that starts no Python.
        constexpr std::size_t most = 2;
        const auto names = host_.is_windows() ? spelled("python.exe", "python.bat") : spelled("python3", "python");
        Paths found;
        for (const std::string& folder : host_.search_path("PATH")) {
            const std::string prefix = interpreter_prefix(join_path(folder, names[0]));
            if (found.size() >= most || serves_only_a_tool(host_, catalog_, prefix)) {
                continue;
            }
            const bool leads = found.empty() && list_.empty();
            for (const std::string_view name : names) {
                if (const std::string path = join_path(folder, name); found.size() < most && host_.is_file(path)) {
                    found.push_back(path);
                }
            }
            if (leads && !is_conda_base(prefix)) {
                take_leading(prefix, found);
            }
        }
        return found;
    }

    void take_leading(const std::string& prefix, const Paths& interpreters) {
        const bool is_active = any_of(active_, [&](const auto& one) { return is_same_place(host_, one, prefix); });
        if (!interpreters.empty() && is_venv_or_conda(host_, prefix)) {
            list_.push_back({interpreters.front(), is_active ? Selector::Activation : Selector::Path});
        } else if (is_active) {
            add(prefix, Selector::Activation);
        }
    }

    /// Naming `VENV/bin/cudacheck` names its environment, as with pip. A link to it on `PATH` may only be a way to
    /// install a tool.
    std::string own_environment() const {
        const std::string program = host_.resolve(host_.identity().executable).value_or("");
        std::string prefix = program.empty() ? "" : interpreter_prefix(program);
        if (prefix.empty() || !is_venv_or_conda(host_, prefix) || serves_only_a_tool(host_, catalog_, prefix)) {
            return {};
        }
        const auto on_path = host_.which(file_name(program));
        if (on_path && is_same_place(host_, *on_path, program) && !has_framework(host_, catalog_, prefix)) {
            return {};
        }
        return prefix;
    }

    const Host& host_;
    const FrameworkCatalog& catalog_;
    Paths active_;
    std::vector<PythonCandidate> list_;
};

} // namespace

std::optional<std::string> interpreter_in(const Host& host, const std::string& folder) {
    const auto names = host.is_windows() ? spelled("Scripts/python.exe", "python.exe", "bin/python.exe")
                                         : spelled("bin/python", "bin/python3", "python3");
    for (const std::string_view name : names) {
        if (host.is_file(join_path(folder, name))) {
            return join_path(folder, name);
        }
    }
    const auto config = host.stat(join_path(folder, "pyvenv.cfg"));
    if (config || config.error().kind == Error::Kind::Denied) {
        return join_path(folder, names[0]);
    }
    const bool conda_lists_it = any_of(host.children(join_path(folder, "conda-meta"), "python-"), [](const auto& path) {
        return Version::parse_leading(*after(file_name(path), "-")).has_value();
    });
    return conda_lists_it ? std::optional(join_path(folder, names[host.is_windows() ? 1 : 0])) : std::nullopt;
}

std::vector<PythonCandidate> python_candidates(const Host& host, const FrameworkCatalog& catalog) {
    return Candidates(host, catalog).list();
}

} // namespace cudacheck
