#include "installer/toolkit/conda.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/conda.hpp"
#include "installer/methods.hpp"
#include "installer/toolkit/parts.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

/// `conda create` would empty an environment that is there.
Action create_unless_there(const places::CondaEnvironment& environment, const System& system) {
    const Words create{environment.program,   "create", "-y",         "-p", environment.prefix,
                       "--override-channels", "-c",     "conda-forge"};
    const std::string records = places::below(system, environment.prefix, "conda-meta");
    return environment.content.empty()
               ? run(create).unless({Skip::When::Exists, {records}, true})
               : action::ClaimFolder{{environment.prefix, environment.content}, create, records};
}

/// The newest known release of a series is asked for as the series, so that any patch on a mirror serves.
std::string toolkit_package(const Version& release, const Tables& tables) {
    const bool has_newer = any_of(tables.get<CondaTable>().toolkits, [&](const Version& other) {
        return other.series() == release.series() && other > release;
    });
    return "cuda-toolkit=" + (has_newer ? release : release.series()).str();
}

std::vector<Part> parts_of(const Selection& selection, const std::string& prefix, const System& system) {
    std::vector<Part> parts;
    if (selection.adds_toolkit()) {
        // Activating the environment puts it on PATH, and on Linux a GCC that it accepts.
        Toolkit toolkit = toolkit_part(selection.toolkit->version, prefix, Origin::Conda, system);
        toolkit.active = true;
        parts.emplace_back(toolkit);
        if (!system.is_windows()) {
            parts.emplace_back(compiler_part({}, "", true));
        }
    }
    if (selection.adds_cudnn()) {
        parts.emplace_back(cudnn_part(*selection.cudnn, prefix, Origin::Conda));
    }
    return parts;
}

} // namespace

Step conda_install_step(StepId id, const std::string& title, const places::CondaEnvironment& environment,
                        const Words& packages, const Words& added, const System& system) {
    Step step(std::move(id), title, {});
    if (!environment.exists) {
        step.actions = {create_unless_there(environment, system)};
        step.note = "To use the environment later, give its folder to `conda activate`.";
        if (environment.program == "conda") {
            step.note += " If there is no conda yet, install Miniforge first: https://github.com/conda-forge/miniforge";
        }
    }
    // The user's own environment keeps the channels that its packages came from.
    step.actions.emplace_back(action::CondaPackages{.program = environment.program,
                                                    .prefix = environment.prefix,
                                                    .packages = packages,
                                                    .only_conda_forge = !environment.exists,
                                                    .added = added});
    return step;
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
    packages.push_back("cuda-version=" + (selection.toolkit ? selection.toolkit->version.series().str()
                                                            : std::to_string(selection.cudnn->cuda_major)));
    const std::string title =
        fmt::format("Install {} into the conda environment {}", join_prose(names), environment.prefix);
    Step step = conda_install_step({StepKind::InstallToolkit, join(packages, " ")}, title, environment, packages,
                                   names_of_packages, system);
    step.actions.back().consents = {Consent::Licence};
    step.actions.back().provides = parts_of(selection, environment.prefix, system);
    steps.push_back(step);
    return steps;
}

} // namespace cudacheck
