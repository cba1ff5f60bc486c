#include "cudacheck/installer/installer.hpp"

#include "installer/conda.hpp"
#include "installer/methods.hpp"
#include "installer/redacted_steps.hpp"
#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/matrix/rules/rules.hpp"

namespace cudacheck {
namespace {

Steps toolkit_steps(const Selection& selection, const InstallSite& site) {
    switch (selection.method) {
    case Method::Apt:
        return apt_steps(selection, site);
    case Method::AptLocal:
        return apt_local_steps(selection, site);
    case Method::Dnf:
    case Method::Zypper:
        return repository_toolkit_steps(selection, site);
    case Method::Runfile:
        return runfile_steps(selection, site);
    case Method::Exe:
        return exe_steps(selection, site);
    case Method::Archive:
        return archive_steps(selection, site);
    case Method::Conda:
        return conda_steps(selection, site);
    case Method::Docker:
        break;
    }
    return docker_steps(selection, site);
}

/// Such a toolkit may have been planned for its libraries alone, with no host compiler.
bool loads_system_toolkit(const FrameworkChoice& choice, const InstallSite& site) {
    const FrameworkBuild* build = table_build(choice, site.machine.system, site.tables);
    return build != nullptr && build->libraries == FrameworkBuild::Libraries::System;
}

std::vector<std::string> needs_as_flags(const Selection& selection, const InstallSite& site) {
    std::vector<std::string> flags;
    if (selection.toolkit &&
        !any_of(selection.frameworks, [&](const auto& one) { return loads_system_toolkit(one, site); })) {
        flags.emplace_back("--toolkit");
    }
    for (const FrameworkChoice& choice : selection.frameworks) {
        append(flags, {"--framework", choice.framework.name()});
    }
    const std::string python = places::python_target(selection, site).executable;
    if (!selection.frameworks.empty() && python != "python") {
        append(flags, {"--python", python});
    }
    return flags;
}

std::string own_command(const std::vector<std::string>& call, const Selection& selection, const InstallSite& site) {
    std::vector<std::string> words = conda_launcher(selection, site);
    append(words, call);
    if (selection.method != Method::Docker) {
        append(words, needs_as_flags(selection, site));
    }
    return shell::command(site.machine.system, words);
}

/// The driver and the toolkit may each ask for the same preparation.
Steps without_repeats(const Steps& steps) {
    Steps once;
    for (const Step& step : steps) {
        if (!any_of(once,
                    [&](const Step& done) { return done.title == step.title && done.commands == step.commands; })) {
            once.push_back(step);
        }
    }
    return once;
}

} // namespace

Steps steps_for(const Selection& selection, const InstallSite& site) {
    Steps steps = driver_steps(selection, site);
    append(steps, toolkit_steps(selection, site));
    if (selection.method != Method::Docker) {
        append(steps, python_steps(selection, site));
    }
    return without_redacted_commands(without_repeats(steps));
}

Step closing_check(const Selection& selection, const InstallSite& site) {
    return without_redacted_commands(
               {{.title = "Check the result", .commands = {own_command({"cudacheck", "doctor"}, selection, site)}}})
        .front();
}

Step closing_verification(const Selection& selection, const InstallSite& site, const std::string& program) {
    return {.title = "Verify the result",
            .commands = {own_command({program, "verify", "--allow-no-gpu"}, selection, site)}};
}

} // namespace cudacheck
