#include "installer/python_packages.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "installer/conda.hpp"

#include <fmt/core.h>
#include <utility>

namespace cudacheck {
namespace {

Words joined(const std::vector<Words>& parts) {
    Words words;
    for (const Words& part : parts) {
        append(words, part);
    }
    return words;
}

Words from_folder(const PackageChange& change) {
    return joined({change.install, change.bounds, {"--no-index", "--find-links", change.folder}});
}

/// A command that adds an index to `pyproject.toml`, once. Being explicit, it serves only the packages that name it.
std::string declare_index(const System& system, const std::string& file, const std::string& name,
                          const std::string& url) {
    const std::string name_line = "name = " + Json(name).dump();
    const Words stanza{"", "[[tool.uv.index]]", name_line, "url = " + Json(url).dump(), "explicit = true"};
    if (!system.is_windows()) {
        Words print{"printf", R"(%s\n)"};
        append(print, stanza);
        return fmt::format("grep -qF {0} {1} || {2} >> {1}", shell::quote(name_line), shell::quote(file),
                           shell::command(system, print));
    }
    return shell::powershell(fmt::format(
        "if (-not (Select-String -LiteralPath {1} -SimpleMatch {0})) {{ Add-Content -LiteralPath {1} {2} }}",
        shell::quote_powershell(name_line), shell::quote_powershell(file), shell::powershell_list(stanza)));
}

} // namespace

Steps Packages::steps(const std::vector<PackageChange>& changes) const {

    Steps steps;
    if (!any_of(changes, [&](const PackageChange& one) { return removes(one); }) &&
        !(replaces_any(changes) && changes.size() > 1)) {
        for (const PackageChange& change : changes) {
            steps.push_back(change_step({change}));
        }
        return steps;
    }
    std::string folder = "cudacheck-download";
    for (const PackageChange& change : changes) {
        folder += "-" + change.label;
    }
    Changes fetched = changes;
    bool is_first = true;
    for (PackageChange& change : fetched) {
        if (!change.folder.empty()) {
            steps.push_back(check_step(change));
        } else if (!change.install.empty() && !change.build && !in_project()) {
            append(steps, fetch_steps(change, folder, std::exchange(is_first, false)));
            change.folder = uses_uv_ ? "" : folder;
        }
    }
    if (!is_first) {
        steps.back().note =
            fmt::format("Go on only if this succeeds. The folder {} can be deleted at the end.", folder);
    }
    steps.push_back(change_step(fetched));
    return steps;
}

std::vector<WheelRequest> Packages::wheel_requests(const PackageChange& change) const {
    std::vector<WheelRequest> requests{request(change)};
    if (has_whole_index(change) && !change.bounds.empty()) {
        requests.insert(requests.begin(), request({.title = join_prose(change.bounds), .install = change.bounds}));
    }
    return requests;
}

bool Packages::removes(const PackageChange& change) const {
    return target_.kind == PythonTarget::Kind::Existing && !change.remove.empty();
}

bool Packages::replaces_any(const Changes& changes) const {
    return found() != nullptr && any_of(changes, [](const PackageChange& one) { return one.replaces; });
}

const PythonEnvironment* Packages::found() const {
    const bool known = target_.kind == PythonTarget::Kind::Existing && site_.machine.python.is_present();
    return known ? &*site_.machine.python : nullptr;
}

bool Packages::is_condas(const std::string& name) const {
    const Package* package = site_.machine.package(name);
    return found() != nullptr && package != nullptr && package->installer == PythonManager::Conda;
}

Words Packages::pip(const std::string& verb) const {
    Words words = uses_uv_ ? Words{"uv", "pip", verb, "--python", target_.executable}
                           : Words{target_.executable, "-m", "pip", verb};
    // Only the repair of packages that are there already reaches such an environment.
    if (verb.ends_with("install") && found() != nullptr && found()->externally_managed) {
        words.emplace_back("--break-system-packages");
    }
    return words;
}

bool Packages::has_whole_index(const PackageChange& change) {
    return !change.index.empty() && !change.index_is_partial && !change.index.ends_with(".html");
}

WheelRequest Packages::request(const PackageChange& change) const {
    WheelRequest request{.title = change.title, .requirements = change.install};
    if (has_whole_index(change)) {
        request.index = change.index;
    } else {
        request.index = site_.options.index_url;
        append(request.requirements, change.bounds);
    }
    if (!request.index.empty()) {
        request.flags = {"--index-url", request.index};
    }
    if (!has_whole_index(change) && !change.index.empty()) {
        append(request.flags, {change.index.ends_with(".html") ? "--find-links" : "--extra-index-url", change.index});
    }
    return request;
}

Words Packages::index_flags(const WheelRequest& request) const {
    Words flags = request.flags;
    // uv lets a default index in the user's settings win over `--index-url`.
    if (uses_uv_ && !request.index.empty()) {
        flags.front() = "--default-index";
    }
    return flags;
}

Words Packages::uninstall_words(const Words& names) const {
    Words words = pip("uninstall");
    if (!uses_uv_) {
        words.emplace_back("-y");
    }
    append(words, names);
    return words;
}

Steps Packages::fetch_steps(const PackageChange& change, const std::string& folder, bool is_first) const {
    Steps steps;
    for (const WheelRequest& request : wheel_requests(change)) {
        // Unlike `pip download`, this also builds what comes as source, which the install could not do offline.
        Words words = joined({pip(uses_uv_ ? "install" : "wheel"),
                              request.requirements,
                              index_flags(request),
                              {uses_uv_ ? "--target" : "--wheel-dir", folder}});
        // What an earlier request fetched, such as a build of PyTorch, serves the later ones.
        if (!uses_uv_ && !(is_first && steps.empty())) {
            append(words, {"--find-links", folder});
        }
        // uv's cache may hold a damaged wheel from an earlier attempt.
        append(words, uses_uv_ ? Words{"--refresh"} : Words());
        steps.push_back({.title = "Download " + request.title,
                         .commands = {line(words)},
                         .needs_repository = true,
                         .prepares = true,
                         .addresses = {request.index}});
    }
    if (is_first) {
        // Where an index gives no checksums, pip would take a damaged wheel from an earlier attempt again.
        const char* empty = "import shutil, sys; shutil.rmtree(sys.argv[1], True)";
        steps.front().safeguard.before = {line({target_.executable, "-I", "-c", empty, folder})};
    }
    return steps;
}

Step Packages::check_step(const PackageChange& change) const {
    const Words flags = uses_uv_ ? Words{"--dry-run", "--reinstall"} : Words{"--dest", change.folder};
    return {.title = fmt::format("Check that {} holds all of {}", change.folder, change.title),
            .commands = {line(joined({pip(uses_uv_ ? "install" : "download"), from_folder(change), flags}))},
            .prepares = true};
}

Words Packages::reinstalled(const PackageChange& change) const {
    if (!uses_uv_ || !removes(change) || !change.folder.empty()) {
        return {};
    }
    Words names;
    for (const std::string& requirement : change.install) {
        const auto wanted = Dependency::parse(requirement);
        if (wanted && has(change.remove, wanted->name) && !is_condas(wanted->name)) {
            names.push_back(wanted->name);
        }
    }
    return names;
}

Words Packages::remove_commands(const Words& names) const {
    Words commands;
    Words of_pip;
    for (const std::string& name : names) {
        if (is_condas(name)) {
            commands.push_back(conda_removal(name, found()->prefix, site_));
        } else {
            of_pip.push_back(name);
        }
    }
    if (!of_pip.empty()) {
        commands.push_back(line(uninstall_words(of_pip)));
    }
    return commands;
}

Words Packages::install_commands(const PackageChange& change) const {
    if (!change.folder.empty()) {
        return {line(joined({pip("install"), from_folder(change)}))};
    }
    Words commands;
    for (const WheelRequest& request : wheel_requests(change)) {
        Words words = joined({pip("install"), request.requirements, index_flags(request)});
        for (const std::string& name :
             request.requirements.front() == change.install.front() ? reinstalled(change) : Words()) {
            append(words, {"--reinstall-package", name});
        }
        commands.push_back(line(words));
    }
    return commands;
}

Words Packages::build_commands(const PackageChange& change) const {
    // A cached wheel may have been built for another PyTorch.
    Words flags{"--no-build-isolation", "--no-cache-dir"};
    if (!change.remove.empty()) {
        append(flags, uses_uv_ ? Words{"--reinstall-package", change.remove.front()}
                               : Words{"--force-reinstall", "--no-deps"});
    }
    Words commands = install_commands({.install = {"setuptools", "wheel", "packaging", "ninja", "psutil"}});
    const WheelRequest wanted = request(change);
    commands.push_back(shell::command(
        system(), change.build->variables,
        joined({change.build->launcher, pip("install"), wanted.requirements, index_flags(wanted), flags})));
    return commands;
}

Words Packages::project_commands(const PackageChange& change) const {
    const std::string& project = found()->uv_project;
    Words add = joined({{"uv", "add", "--project", project}, change.install, change.bounds});
    Words commands;
    if (!site_.options.index_url.empty()) {
        append(add, {"--default-index", site_.options.index_url});
    }
    if (!change.index.empty()) {
        append(add, {"--index", change.label + "=" + change.index});
        commands.push_back(declare_index(system(), join_path(project, "pyproject.toml"), change.label, change.index));
    }
    commands.push_back(line(add));
    if (!change.remove.empty()) {
        // The old packages share files with the new ones, which are therefore put back from uv's cache. A failed
        // `uv add` must not be followed by this, even where the lines are pasted.
        const Words rest{line(uninstall_words(change.remove)),
                         line({"uv", "sync", "--project", project, "--inexact", "--reinstall"})};
        if (system().is_windows()) {
            append(commands, rest);
        } else {
            commands.back() += " && " + join(rest, " && ");
        }
    }
    return commands;
}

Step Packages::change_step(const Changes& changes) const {
    Words titles;
    Words removed;
    Words uninstalled;
    Step step;
    for (const PackageChange& change : changes) {
        const bool is_added = in_project() && !change.install.empty() && !change.build;
        step.removes = step.removes || (removes(change) && !change.build);
        for (const std::string& name : removes(change) && !change.build && !is_added ? change.remove : Words()) {
            add_once(removed, name);
            if (!has(reinstalled(change), name)) {
                add_once(uninstalled, name);
            }
        }
        if (change.install.empty()) {
            continue;
        }
        titles.push_back(change.title);
        append(step.commands, is_added       ? project_commands(change)
                              : change.build ? build_commands(change)
                                             : install_commands(change));
        step.needs_repository = step.needs_repository || change.folder.empty();
        if (change.folder.empty()) {
            add_once(step.addresses, request(change).index);
            // Bounds, build tools and the rest of a project come from the default index.
            const bool needs_more = !change.bounds.empty() || change.build || is_added;
            append(step.addresses, needs_more ? Words{site_.options.index_url} : Words());
        }
        if (is_added) {
            step.edits = {join_path(found()->uv_project, "pyproject.toml"), join_path(found()->uv_project, "uv.lock")};
        }
    }
    step.commands = joined({remove_commands(uninstalled), step.commands});
    const std::string old = removed.size() > 3 ? "the old packages" : join_prose(removed);
    step.title = titles.empty()        ? "Remove " + old
                 : !step.edits.empty() ? fmt::format("Add {} to the uv project", join_prose(titles))
                 : removed.empty()     ? "Install " + join_prose(titles)
                                       : fmt::format("Remove {}, and install {}", old, join_prose(titles));
    if (step.edits.empty()) {
        add_undo(step, changes);
    }
    step.safeguard = safeguard(changes, step.edits);
    return step;
}

void Packages::add_undo(Step& step, const Changes& changes) const {
    Words names;
    for (const PackageChange& change : changes) {
        for (const std::string& requirement : change.install) {
            const auto dependency = Dependency::parse(requirement);
            if (dependency && (found() == nullptr || site_.machine.package(dependency->name) == nullptr)) {
                add_once(names, dependency->name);
            }
        }
    }
    // Taking away what stands in for another package would leave neither.
    if (!names.empty() && !step.removes && !replaces_any(changes)) {
        step.undo = {line(uninstall_words(names))};
        step.was_there = line(joined({pip("show"), names}));
    }
}

Safeguard Packages::safeguard(const Changes& changes, const Words& edited) const {
    // The working folder comes off the import path. Neither kind of shell takes the other's quotes readably.
    const std::string start =
        fmt::format("import os, sys; sys.path[:] = filter(None, sys.path); exec(os.environ[{0}{1}{0}])",
                    system().is_windows() ? '\'' : '"', Safeguard::program_variable);
    const Words program{target_.executable, "-c", start};
    Words save{"save"};
    for (const PackageChange& change : changes) {
        for (const std::string& module : change.modules) {
            append(save, {"--module", module});
        }
        for (const std::string& name : change.remove) {
            append(save, is_condas(name) ? Words{"--conda", name} : Words());
        }
    }
    for (const std::string& file : edited) {
        append(save, {"--edited", file});
    }
    return {.before = {line(joined({program, save}))},
            .after = {line(joined({program, {"finish"}}))},
            .put_back = {line(joined({program, {"restore"}}))},
            .program = keep_packages_program()};
}

} // namespace cudacheck
