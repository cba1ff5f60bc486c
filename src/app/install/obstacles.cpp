#include "app/install/state.hpp"
#include "cudacheck/app/install.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/shell/consents.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

std::string lack_of_rights(const Host& host, const Journal& journal) {
    for (std::size_t index = journal.finished; index < journal.steps.size() && !host.identity().is_root; ++index) {
        const shell::ScriptStep& step = journal.steps[index];
        if (!step.root || step.manual || (step.commands.empty() && step.before_fetch.empty())) {
            continue;
        }
        if (host.is_windows()) {
            return fmt::format("Step {} needs an administrator. Open a terminal with Run as administrator, and run "
                               "the same command there.",
                               index + 1);
        }
        if (!host.which("sudo")) {
            return fmt::format("Step {} needs root, and sudo is missing. --method archive and --method conda need "
                               "no root.",
                               index + 1);
        }
    }
    return "";
}

/// Steps run the environment's interpreter, and anyone may leave a project in a folder above this one.
std::string strangers_environment(const Host& host, const Plan& plan) {
    const Fact<PythonEnvironment>& python = plan.machine.python;
    const bool runs_python =
        (plan.solution.selection && !plan.solution.selection->frameworks.empty()) ||
        any_of(plan.steps, [](const Step& step) { return step.id.kind == StepKind::ChangePackages; });
    if (!python.is_present() || python->was_chosen() || !runs_python) {
        return "";
    }
    const auto info = host.stat(python->prefix);
    return info && info->owner == host.identity().user
               ? ""
               : fmt::format(
                     "The environment {} was only found, and is not yours. If you trust it, name it with --python.",
                     python->prefix);
}

bool is_in_desktop(const Host& host) {
    const auto is_set = [&](const char* name) { return !host.variable(name).value_or("").empty(); };
    return !is_set("SSH_CONNECTION") && (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"));
}

std::string lack_of_room(const Host& host, const WritableHost& disk, const Plan& plan) {
    for (const Room& room : room_to_install(plan)) {
        std::string folder = install_state::full_path(host, room.folder);
        while (!host.is_folder(folder) && parent_path(folder) != folder) {
            folder = parent_path(folder);
        }
        if (const auto free = disk.free_space(folder); free && *free < room.mib << 20) {
            return fmt::format("{} has {} free, and at least {} are needed. --skip-checks overrides this.", folder,
                               human_size(*free), human_size(room.mib << 20));
        }
    }
    return "";
}

} // namespace

std::string install_obstacle(const Host& host, const WritableHost& disk, const Installation& installation,
                             bool skip_checks) {
    const Journal& journal = installation.journal;
    if (std::string lack = lack_of_rights(host, journal); !lack.empty()) {
        return lack;
    }
    if (std::string stranger = strangers_environment(host, installation.plan); !stranger.empty()) {
        return stranger;
    }
    if (shell::last_step_needing(Consent::StopDesktop, journal.steps) > journal.finished && is_in_desktop(host)) {
        return std::string(shell::stops_own_desktop);
    }
    // An install that goes on has used some of the room already.
    return skip_checks || installation.resumed ? "" : lack_of_room(host, disk, installation.plan);
}

} // namespace cudacheck
