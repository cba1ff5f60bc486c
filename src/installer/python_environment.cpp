#include "cudacheck/model/redacted.hpp"
#include "installer/conda.hpp"
#include "installer/package_manager.hpp"
#include "installer/python.hpp"
#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/systems.hpp"
#include "installer/own_folder.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using places::PythonTarget;

/// "3.12", or empty when not known.
std::string python_series(const Machine& machine) {
    const auto python = machine.python_version();
    return python ? python->series().str() : "";
}

std::string python_executable(const Machine& machine) {
    return machine.python.is_present() && !redacted::lacks_name(machine.python->executable) ? machine.python->executable
                                                                                            : "";
}

/// The words that start the Python from which a venv is made.
std::vector<std::string> base_python(const Machine& machine) {
    const std::string series = python_series(machine);
    if (const std::string executable = python_executable(machine); !executable.empty()) {
        return {executable};
    }
    if (machine.system.is_windows()) {
        return {"py", series.empty() ? "-3" : "-" + series};
    }
    return {series.empty() ? "python3" : "python" + series};
}

/// Debian and its derivatives package parts of their own Python apart, and only root can add them.
bool apt_completes_python(const InstallSite& site) {
    const auto manager = PackageManager::of(site);
    const Fact<PythonEnvironment>& python = site.machine.python;
    const bool may_be_debians = !python.is_present() || python->kind == PythonEnvironment::Kind::System ||
                                python->kind == PythonEnvironment::Kind::Venv;
    return manager && manager->is_apt() && may_be_debians && !site.machine.system.user.lacks_root();
}

/// Installs `package` unless `python` runs `test` without an error.
Step python_part_step(const std::string& title, std::vector<std::string> python, const char* test,
                      const std::string& package, const System& system) {
    append(python, {"-c", test});
    return {.title = title,
            .commands = {fmt::format("{} 2>/dev/null || {{ {} && {}; }}", shell::command(system, python),
                                     shell::as_root(system, "apt-get update"),
                                     shell::as_root(system, "apt-get install -y " + package))},
            .root = true,
            .needs_repository = true};
}

/// "python3.12-venv"
std::string debian_package(const Machine& machine, std::string_view part) {
    const std::string series = python_series(machine);
    return fmt::format("python{}-{}", series.empty() ? "3" : series, part);
}

Steps venv_module_steps(const InstallSite& site) {
    if (!apt_completes_python(site)) {
        return {};
    }
    return {python_part_step("Install Python's venv module, if it is missing", base_python(site.machine),
                             "import ensurepip", debian_package(site.machine, "venv"), site.machine.system)};
}

/// An extension is compiled against `Python.h`.
Steps python_header_steps(const PythonTarget& target, const Selection& selection, const InstallSite& site) {
    const auto is_compiled = [](const FrameworkChoice& choice) { return !choice.compile_for.empty(); };
    if (!any_of(selection.frameworks, is_compiled) || !apt_completes_python(site)) {
        return {};
    }
    return {python_part_step("Install Python's headers, if they are missing", {target.executable},
                             R"(import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h"))",
                             debian_package(site.machine, "dev"), site.machine.system)};
}

Steps pip_steps(const PythonTarget& target, const InstallSite& site) {
    if (site.machine.python->kind == PythonEnvironment::Kind::Embedded) {
        return {{.title = "Add pip to the embedded Python",
                 .manual = true,
                 .note = "An embedded Python has no ensurepip. Run pip's get-pip.py with it, or use --installer uv."}};
    }
    return {{.title = "Add pip to the environment",
             .commands = {shell::command(site.machine.system, {target.executable, "-m", "ensurepip"})}}};
}

std::string activation(const PythonTarget& target, const System& system) {
    if (system.is_windows()) {
        return places::below(system, target.folder, "Scripts/activate");
    }
    const char* script = system.user.shell == "fish" ? "bin/activate.fish" : "bin/activate";
    return "source " + shell::quote(places::below(system, target.folder, script));
}

/// Empty unless the plan counts on a Python that was neither seen nor comes with the system.
std::string unseen_python_note(const InstallSite& site) {
    const Machine& machine = site.machine;
    const auto python = machine.python_version();
    const SystemRelease* release = site.tables.get<SystemTable>().find(machine.system);
    if (!python || machine.source == Machine::Source::Paste || !machine.python.is_present() ||
        !machine.python->executable.empty() || (release != nullptr && release->python == python->series())) {
        return "";
    }
    return fmt::format(
        "This needs Python {}, which is not known to come with the system. If it is missing, plan again with "
        "--python-version for the Python that is there, or with --installer uv, which fetches it.",
        python->series().str());
}

bool keeps_frameworks(const Selection& selection) {
    return any_of(selection.frameworks, [](const FrameworkChoice& choice) { return choice.installed; });
}

Step venv_step(const PythonTarget& target, const Selection& selection, const Machine& machine) {
    std::vector<std::string> words;
    if (selection.installer == PythonManager::Uv) {
        words = {"uv", "venv", "--allow-existing"};
        const std::string executable = python_executable(machine);
        if (const std::string wanted = executable.empty() ? python_series(machine) : executable; !wanted.empty()) {
            append(words, {"--python", wanted});
        }
    } else {
        words = base_python(machine);
        append(words, {"-m", "venv"});
    }
    if (keeps_frameworks(selection)) {
        words.emplace_back("--system-site-packages");
    }
    words.push_back(target.folder);
    return {.title = "Make a virtual environment in " + target.folder,
            .commands = {shell::command(machine.system, words)},
            .note = fmt::format("{} To use the new one: {}", target.reason, activation(target, machine.system))};
}

} // namespace

Steps python_environment_steps(const PythonTarget& target, const Selection& selection, const InstallSite& site) {
    const Machine& machine = site.machine;
    const bool uses_uv = selection.installer == PythonManager::Uv;
    if (target.kind == PythonTarget::Kind::Conda) {
        const std::string series = python_series(machine);
        Step step = conda_install_step("Install Python into the conda environment " + target.folder,
                                       places::conda_environment(selection, site),
                                       {series.empty() ? "python" : "python=" + series, "pip"}, machine.system);
        step.note = fmt::format("{} {}", target.reason, step.note);
        return {step};
    }
    Steps steps;
    if (target.kind == PythonTarget::Kind::NewVenv) {
        steps = uses_uv ? Steps() : venv_module_steps(site);
        if (!site.options.environment.empty()) {
            const std::string content = "Python " + python_series(machine);
            steps.push_back(own_folder_step({target.folder, std::string(trim(content))}, false, machine.system));
        }
        steps.push_back(venv_step(target, selection, machine));
        if (const std::string note = uses_uv ? "" : unseen_python_note(site); !note.empty()) {
            steps.front().note = std::string(trim(note + "\n" + steps.front().note));
        }
    } else if (!uses_uv && machine.python.is_present() && !machine.python->has_pip) {
        steps = pip_steps(target, site);
    }
    // The commands then call whichever Python is active, to change its packages or to share them.
    if (machine.python.is_present() && redacted::lacks_name(machine.python->executable) &&
        (target.kind == PythonTarget::Kind::Existing || keeps_frameworks(selection))) {
        steps.insert(steps.begin(), {.title = "First activate the Python environment that this is about",
                                     .manual = true,
                                     .note = "Its path is left out here, so the commands call plain `python`."});
    }
    append(steps, python_header_steps(target, selection, site));
    return steps;
}

} // namespace cudacheck
