#include "installer/places.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/model/redacted.hpp"

namespace cudacheck::places {
namespace {

/// "cuda-py312"
std::string python_environment_name(const Machine& machine) {
    const auto python = machine.python_version();
    return python ? "cuda-py" + replace_all(python->series().str(), ".", "") : "cuda";
}

std::string conda_environment_name(const Selection& selection, const Machine& machine) {
    return selection.toolkit ? "cuda-" + selection.toolkit->version.series().str() : python_environment_name(machine);
}

/// Empty when packages may go into the environment that was found.
std::string reason_to_leave(const Selection& selection, const InstallSite& site) {
    const Machine& machine = site.machine;
    if (const std::string& wanted = site.options.environment; !wanted.empty()) {
        return is_found_environment(machine, wanted) ? "" : "--prefix asks for an environment of its own.";
    }
    const bool needs_conda = any_of(selection.frameworks, [](const FrameworkChoice& one) { return one.from_conda; });
    if (needs_conda && (!machine.python.is_present() || machine.python->kind != PythonEnvironment::Kind::Conda)) {
        return "conda's packages need a conda environment.";
    }
    if (!machine.python.is_present() || machine.python->executable.empty()) {
        // A paste names frameworks and no interpreter; its fix belongs where they are.
        return machine.frameworks.items.empty() ? "No Python environment is known." : "";
    }
    const PythonEnvironment& python = *machine.python;
    if (python.is_conda_base && !site.options.python_named) {
        return "The active environment is conda's base, which is changed only when --python names it.";
    }
    if (python.kind != PythonEnvironment::Kind::System) {
        return "";
    }
    if (python.externally_managed) {
        return "The system's Python is externally managed, so nothing may be installed into it.";
    }
    if (machine.frameworks.items.empty() &&
        (selection.installer != PythonManager::Pip || needs_activation(selection, site))) {
        return "The system's Python is left as it is.";
    }
    return python.has_pip || selection.installer == PythonManager::Uv ? "" : "The system's Python has no pip.";
}

std::string venv_folder(const InstallSite& site) {
    if (!site.options.environment.empty()) {
        return site.options.environment;
    }
    return in_home(site.machine.system, ".venvs/" + python_environment_name(site.machine));
}

} // namespace

std::string below(const System& system, const std::string& base, std::string_view relative) {
    const std::string path = join_path(base, relative);
    return system.is_windows() ? replace_all(path, "/", "\\") : path;
}

std::string in_home(const System& system, std::string_view relative) {
    return below(system, system.is_windows() && !system.user.home.empty() ? system.user.home : "~", relative);
}

bool is_same_folder(const System& system, const std::string& named, const std::string& found) {
    return same_path(named.starts_with("~/") ? join_path(system.user.home, named.substr(2)) : named, found);
}

bool adds_system_parts(const Selection& selection) { return selection.adds_toolkit() || selection.adds_cudnn(); }

std::string toolkit_prefix(const InstallOptions& options) {
    return options.prefix == options.environment ? "" : options.prefix;
}

std::string conda_program(const Machine& machine) {
    const std::string on_path(name_of(machine.conda_tool.value_or(CondaTool::Conda)));
    const std::string program = machine.variable("CONDA_EXE").value_or(machine.variable("MAMBA_EXE").value_or(on_path));
    return redacted::lacks_name(program) ? file_name(program) : program;
}

CondaEnvironment conda_environment(const Selection& selection, const InstallSite& site) {
    const Machine& machine = site.machine;
    CondaEnvironment environment{.program = conda_program(machine)};
    const bool active = machine.python.is_present() && machine.python->kind == PythonEnvironment::Kind::Conda &&
                        !machine.python->prefix.empty() && !machine.python->manifest;
    const std::string& named = selection.method == Method::Conda ? site.options.prefix : site.options.environment;
    if (!named.empty()) {
        environment.prefix = named;
    } else if (active && (!machine.python->is_conda_base || site.options.python_named)) {
        environment.prefix = machine.python->prefix;
    } else {
        environment.prefix = in_home(machine.system, ".conda/envs/" + conda_environment_name(selection, machine));
    }
    environment.exists = active && is_found_environment(machine, environment.prefix);
    if (!named.empty() && !environment.exists) {
        environment.content = selection.method == Method::Conda && selection.toolkit
                                  ? "conda's CUDA " + selection.toolkit->version.series().str()
                                  : "conda's Python";
    }
    return environment;
}

bool needs_activation(const Selection& selection, const InstallSite& site) {
    return selection.method == Method::Conda && adds_system_parts(selection) &&
           !conda_environment(selection, site).exists;
}

PythonTarget existing_python(const Machine& machine) {
    const bool known = machine.python.is_present() && !machine.python->executable.empty() &&
                       !redacted::lacks_name(machine.python->executable);
    return {.executable = known ? machine.python->executable : "python"};
}

PythonTarget python_target(const Selection& selection, const InstallSite& site) {
    const System& system = site.machine.system;
    const std::string reason = reason_to_leave(selection, site);
    if (reason.empty() || all_of(selection.frameworks, [](const FrameworkChoice& one) { return one.installed; })) {
        return existing_python(site.machine);
    }
    // Only a venv can be made to see the system's packages, and so the frameworks that are kept.
    const bool keeps_some = any_of(selection.frameworks, [](const FrameworkChoice& one) { return one.installed; });
    if (any_of(selection.frameworks, [](const FrameworkChoice& one) { return one.from_conda; }) ||
        (!keeps_some && (selection.installer == PythonManager::Conda || needs_activation(selection, site)))) {
        const std::string prefix = conda_environment(selection, site).prefix;
        const std::string python = below(system, prefix, system.is_windows() ? "python.exe" : "bin/python");
        return {PythonTarget::Kind::Conda, prefix, python, reason};
    }
    const std::string folder = venv_folder(site);
    const std::string python = below(system, folder, system.is_windows() ? "Scripts/python.exe" : "bin/python");
    return {PythonTarget::Kind::NewVenv, folder, python, reason};
}

} // namespace cudacheck::places

bool cudacheck::is_found_environment(const Machine& machine, const std::string& folder) {
    return machine.python.is_present() && places::is_same_folder(machine.system, folder, machine.python->prefix);
}
