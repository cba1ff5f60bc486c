#include "installer/conda.hpp"

#include "installer/methods.hpp"
#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/conda.hpp"
#include "installer/own_folder.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

/// `conda create` would empty an environment that is there. On Windows this is a PowerShell statement.
std::string create_unless_there(const places::CondaEnvironment& environment, const System& system) {
    const std::string marker = places::below(system, environment.prefix, "conda-meta");
    if (system.is_windows()) {
        return fmt::format("if (-not (Test-Path -LiteralPath {})) {{ & {} create -y -p {} --override-channels -c "
                           "conda-forge; {} }}",
                           shell::quote_powershell(marker), shell::quote_powershell(environment.program),
                           shell::quote_powershell(environment.prefix), shell::exit_on_failure);
    }
    return fmt::format("[ -d {} ] || {}", shell::quote(marker),
                       shell::command(system, {environment.program, "create", "-y", "-p", environment.prefix,
                                               "--override-channels", "-c", "conda-forge"}));
}

/// A command that succeeds if the environment holds one of the packages.
std::string has_any_of(const std::vector<std::string>& packages, const std::string& prefix, const System& system) {
    const std::string records = places::below(system, prefix, "conda-meta");
    const std::string pattern = fmt::format("^({})-[0-9]", join(packages, "|"));
    if (system.is_windows()) {
        return shell::powershell(
            fmt::format("if (-not (@(Get-ChildItem -LiteralPath {} -Name) -match {})) {{ exit 1 }}",
                        shell::quote_powershell(records), shell::quote_powershell(pattern)));
    }
    return fmt::format("ls {} | grep -qE {}", shell::quote(records), shell::quote(pattern));
}

/// The newest known release of a series is asked for as the series, so that any patch on a mirror serves.
std::string toolkit_package(const Version& release, const Tables& tables) {
    const bool has_newer = any_of(tables.get<CondaTable>().toolkits, [&](const Version& other) {
        return other.series() == release.series() && other > release;
    });
    return "cuda-toolkit=" + (has_newer ? release : release.series()).str();
}

} // namespace

Step conda_install_step(const std::string& title, const places::CondaEnvironment& environment,
                        const std::vector<std::string>& packages, const System& system) {
    Step step{.title = title, .needs_repository = true};
    std::vector<std::string> words{environment.program, "install", "-y", "-p", environment.prefix};
    // The user's own environment keeps the channels that its packages came from.
    if (!environment.exists) {
        const std::string create = create_unless_there(environment, system);
        if (environment.content.empty()) {
            step.commands = {system.is_windows() ? shell::powershell(create) : create};
        } else {
            step.own_folder = {environment.prefix, environment.content};
            step.commands = own_folder_step(*step.own_folder, false, system, create).commands;
        }
        step.note = fmt::format("To use it: {}", shell::command(system, {"conda", "activate", environment.prefix}));
        if (environment.program == "conda") {
            step.note +=
                "\nIf there is no conda yet, install Miniforge first: https://github.com/conda-forge/miniforge";
        }
        words.emplace_back("--override-channels");
    }
    append(words, {"-c", "conda-forge"});
    append(words, packages);
    step.commands.push_back(shell::command(system, words));
    return step;
}

std::string conda_removal(const std::string& package, const std::string& prefix, const InstallSite& site) {
    const System& system = site.machine.system;
    const std::string program = places::conda_program(site.machine);
    // conda fails on a package that is not there, as on a second run.
    const std::string records = places::below(system, prefix, "conda-meta");
    const std::string pattern = package + "-[0-9]*.json";
    if (system.is_windows()) {
        return shell::powershell(fmt::format(
            "if ((Get-ChildItem -LiteralPath {} -Name) -like {}) {{ & {} remove -y --force -p {} {}; {} }}",
            shell::quote_powershell(records), shell::quote_powershell(pattern), shell::quote_powershell(program),
            shell::quote_powershell(prefix), shell::quote_powershell(package), shell::exit_on_failure));
    }
    return fmt::format(R"x([ -z "$({})" ] || {})x", shell::command(system, {"find", records, "-name", pattern}),
                       shell::command(system, {program, "remove", "-y", "--force", "-p", prefix, package}));
}

std::vector<std::string> conda_launcher(const Selection& selection, const InstallSite& site) {
    if (!places::needs_activation(selection, site)) {
        return {};
    }
    const places::CondaEnvironment environment = places::conda_environment(selection, site);
    return {environment.program, "run", "-p", environment.prefix};
}

Steps conda_steps(const Selection& selection, const InstallSite& site) {
    const System& system = site.machine.system;
    // On Linux conda's nvcc brings a GCC that it accepts.
    Steps steps = system.is_windows() || !selection.adds_toolkit() ? selected_compiler_steps(selection, site) : Steps();
    if (!places::adds_system_parts(selection)) {
        return steps;
    }
    std::vector<std::string> names;
    std::vector<std::string> packages;
    if (selection.adds_toolkit()) {
        names.push_back("CUDA " + selection.toolkit->version.series().str());
        packages.push_back(toolkit_package(selection.toolkit->version, site.tables));
    }
    if (selection.adds_cudnn()) {
        names.push_back("cuDNN " + selection.cudnn->version.prefix(3).str());
        packages.push_back("cudnn=" + selection.cudnn->version.prefix(3).str());
    }
    const places::CondaEnvironment environment = places::conda_environment(selection, site);
    std::vector<std::string> names_of_packages;
    for (const std::string& package : packages) {
        names_of_packages.emplace_back(before(package, "="));
    }
    std::vector<std::string> remove_words{environment.program, "remove", "-y", "-p", environment.prefix};
    append(remove_words, names_of_packages);
    packages.push_back("cuda-version=" + (selection.toolkit ? selection.toolkit->version.series().str()
                                                            : std::to_string(selection.cudnn->cuda_major)));
    const std::string title =
        fmt::format("Install {} into the conda environment {}", join_prose(names), environment.prefix);
    Step step = conda_install_step(title, environment, packages, system);
    step.licence = true;
    step.undo = {shell::command(system, remove_words)};
    step.was_there = has_any_of(names_of_packages, environment.prefix, system);
    steps.push_back(std::move(step));
    return steps;
}

} // namespace cudacheck
