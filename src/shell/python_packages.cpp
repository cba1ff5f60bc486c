#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "shell/writer.hpp"

#include <fmt/core.h>

namespace cudacheck {
/// The text of `keep_packages.py`.
const char* keep_packages_program();
} // namespace cudacheck

namespace cudacheck::shell {
namespace {

using action::CondaPackages;
using action::ProjectPackages;
using action::PythonPackages;
using Verb = PythonPackages::Verb;

Words pip(const PythonPackages& change, const std::string& verb, const Words& arguments) {
    Words words =
        change.uses_uv ? Words{"uv", "pip", verb, "--python", change.python} : Words{change.python, "-m", "pip", verb};
    if (change.externally_managed && (verb == "install" || verb == "uninstall")) {
        words.emplace_back("--break-system-packages");
    }
    if (verb == "uninstall" && !change.uses_uv) {
        words.emplace_back("-y");
    }
    append(words, arguments);
    return words;
}

Words words_of(const PythonPackages& change) {
    Words arguments = change.requirements;
    append(arguments, change.options);
    for (const std::string& name : change.reinstalled) {
        append(arguments, {"--reinstall-package", name});
    }
    switch (change.verb) {
    case Verb::Install:
        return pip(change, "install", arguments);
    case Verb::Uninstall:
        return pip(change, "uninstall", arguments);
    case Verb::Fetch:
        // Unlike `pip download`, this also builds what comes as source. uv has neither, and fills its cache by an
        // install into a folder.
        return pip(change, change.uses_uv ? "install" : "wheel", arguments);
    case Verb::Check:
        break;
    }
    return pip(change, change.uses_uv ? "install" : "download", arguments);
}

Words words_of(const ProjectPackages& change) {
    using enum ProjectPackages::Verb;
    const std::string folder = parent_path(change.manifest);
    const std::string verb = change.verb == Add ? "add" : "remove";
    const bool is_sync = change.verb == Sync || change.verb == Reinstall;
    Words words;
    if (change.tool == PythonManager::Uv) {
        words = {"uv", is_sync ? "sync" : verb, "--project", folder};
    } else if (change.tool == PythonManager::Poetry) {
        words = {"poetry", "-C", folder};
        append(words, change.verb == AddSource ? Words{"source", "add"} : Words{is_sync ? "install" : verb});
    } else if (change.verb == RequireCuda) {
        words = {"pixi", "workspace", "--manifest-path", change.manifest, "system-requirements", "add", "cuda"};
    } else {
        words = {"pixi", is_sync ? "reinstall" : verb, "--manifest-path", change.manifest};
    }
    append(words, change.arguments);
    return words;
}

/// Has the step's safeguard look after the packages of `python`.
void keep_packages(Fragment& fragment, const std::string& python, const Words& modules, bool of_conda) {
    fragment.python = python;
    for (const std::string& module : modules) {
        append(fragment.to_keep, {"--module", module});
    }
    append(fragment.to_keep, of_conda ? Words{"--conda"} : Words());
}

/// Lists the records of the packages in a conda environment.
std::string matching_records(const std::string& prefix, const Words& packages, const Writer& writer) {
    const std::string records = writer.below(prefix, "conda-meta");
    const std::string pattern = fmt::format("^({})-[0-9]", join(packages, "|"));
    return writer.is_powershell()
               ? fmt::format("@(Get-ChildItem -LiteralPath {} -Name) -match {}", powershell_string(records),
                             powershell_string(pattern))
               : fmt::format("find {} -maxdepth 1 -printf '%f\\n' | grep -qE {}", quote(records), quote(pattern));
}

Fragment conda_removal(const CondaPackages& change, const Writer& writer) {
    Fragment fragment;
    keep_packages(fragment, change.python, {}, true);
    for (const std::string& package : change.packages) {
        const std::string line =
            writer.command({change.program, "remove", "-y", "--force", "-p", change.prefix, package});
        // conda fails on a package that is not there, as on a second run.
        const std::string is_there = matching_records(change.prefix, {package}, writer);
        fragment.commands.push_back(writer.for_person        ? line
                                    : writer.is_powershell() ? fmt::format("if ({}) {{ {} }}", is_there, line)
                                                             : fmt::format("if {}; then {}; fi", is_there, line));
    }
    return fragment;
}

} // namespace

Fragment write(const PythonPackages& change, const Writer& writer) {
    Words words = change.launcher;
    append(words, words_of(change));
    Fragment fragment{.commands = {writer.command(words, change.variables)}, .addresses = change.indexes};
    if (!change.fresh_folder.empty()) {
        // Where an index gives no checksums, pip would take a damaged wheel from an earlier attempt again.
        const char* empty = "import shutil, sys; shutil.rmtree(sys.argv[1], True)";
        fragment.safeguard.before = {writer.command({change.python, "-I", "-c", empty, change.fresh_folder})};
    }
    if (change.verb == Verb::Fetch || change.verb == Verb::Check) {
        return fragment;
    }
    keep_packages(fragment, change.python, change.modules, false);
    return fragment;
}

Fragment write(const ProjectPackages& change, const Writer& writer) {
    const std::string lock = writer.below(parent_path(change.manifest), fmt::format("{}.lock", name_of(change.tool)));
    Fragment fragment{.commands = {writer.command(words_of(change), change.variables)},
                      .edits = {change.manifest, lock},
                      .addresses = change.indexes};
    keep_packages(fragment, change.python, change.modules, change.tool == PythonManager::Pixi);
    return fragment;
}

Fragment write(const CondaPackages& change, const Writer& writer) {
    if (change.verb == CondaPackages::Verb::Remove) {
        return conda_removal(change, writer);
    }
    Words words{change.program, "install", "-y", "-p", change.prefix};
    append(words,
           change.only_conda_forge ? Words{"--override-channels", "-c", "conda-forge"} : Words{"-c", "conda-forge"});
    append(words, change.packages);
    Fragment fragment{{writer.command(words, change.variables)}};
    if (!change.python.empty()) {
        keep_packages(fragment, change.python, change.modules, true);
    } else if (!change.added.empty()) {
        Words remove{change.program, "remove", "-y", "-p", change.prefix};
        append(remove, change.added);
        fragment.undo = {writer.command(remove)};
        const std::string is_there = matching_records(change.prefix, change.added, writer);
        fragment.was_there = {writer.is_powershell() ? fmt::format("if (-not ({})) {{ exit 1 }}", is_there) : is_there};
    }
    return fragment;
}

Safeguard python_safeguard(const std::string& python, const Words& to_keep, const Writer& writer) {
    // The working folder comes off the import path. Windows PowerShell cannot pass double quotes to a program.
    const std::string start =
        fmt::format("import os, sys; sys.path[:] = filter(None, sys.path); exec(os.environ[{0}{1}{0}])",
                    writer.is_powershell() ? '\'' : '"', Safeguard::program_variable);
    Words save{python, "-c", start, "save"};
    append(save, to_keep);
    return {.before = {writer.command(save)},
            .after = {writer.command({python, "-c", start, "finish"})},
            .put_back = {writer.command({python, "-c", start, "restore"})},
            .program = keep_packages_program(),
            .python = python};
}

} // namespace cudacheck::shell
