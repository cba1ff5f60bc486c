#include "cudacheck/app/demands.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/redacted.hpp"

#include <fmt/core.h>

namespace cudacheck::demands {
namespace {

// Lower bounds, since a script that refuses a disk on which it would fit is worse than one that runs out of room.
constexpr std::int64_t toolkit_mib = 3072;
constexpr std::int64_t cudnn_mib = 768;
constexpr std::int64_t frameworks_mib = 1024;

std::string titles_with(const Steps& steps, bool Step::* mark) {
    std::vector<std::string> titles;
    for (const Step& step : steps) {
        if (step.*mark) {
            titles.push_back(printable(step.title));
        }
    }
    return join(titles, "; ");
}

std::string toolkit_folder(const Plan& plan, Method method) {
    if (!plan.options.prefix.empty()) {
        return plan.options.prefix;
    }
    if (method == Method::Archive || method == Method::Conda) {
        return "~/";
    }
    return plan.machine.system.is_windows() ? "C:\\" : "/usr/local";
}

std::string python_folder(const Plan& plan) {
    const Fact<PythonEnvironment>& python = plan.machine.python;
    if (!plan.options.environment.empty()) {
        return plan.options.environment;
    }
    if (python.is_present() && python->kind != PythonEnvironment::Kind::System && !python->prefix.empty()) {
        return python->prefix;
    }
    return "~/";
}

} // namespace

std::size_t last_step_with(const Steps& steps, bool Step::* mark) {
    std::size_t number = steps.size();
    while (number > 0 && !(steps[number - 1].*mark)) {
        --number;
    }
    return number;
}

std::vector<Consent> consents(const Steps& steps) {
    std::vector<Consent> all{
        {"--accept-licence", "AcceptLicence",
         "Do you accept NVIDIA's licence (https://docs.nvidia.com/cuda/eula/index.html, and that of each package)?",
         &Step::licence},
        {"--allow-removal", "AllowRemoval",
         fmt::format("May installed software be removed ({})?", titles_with(steps, &Step::removes)), &Step::removes},
        {"--stop-desktop", "StopDesktop", "May the desktop be stopped, with every program in it?",
         &Step::stops_desktop},
        {"--stop-containers", "StopContainers", "May Docker be restarted, which stops every running container?",
         &Step::stops_containers}};
    for (Consent& consent : all) {
        consent.last_step = last_step_with(steps, consent.mark);
    }
    std::erase_if(all, [](const Consent& consent) { return consent.last_step == 0; });
    return all;
}

std::vector<Room> room_to_install(const Plan& plan) {
    const Selection& selection = *plan.solution.selection;
    if (selection.method == Method::Docker) {
        return {};
    }
    std::vector<Room> rooms;
    const std::int64_t system_parts =
        (selection.adds_toolkit() ? toolkit_mib : 0) + (selection.adds_cudnn() ? cudnn_mib : 0);
    if (system_parts > 0) {
        rooms.push_back({toolkit_folder(plan, selection.method), system_parts});
    }
    if (any_of(selection.frameworks, [](const FrameworkChoice& choice) { return !choice.installed; })) {
        rooms.push_back({python_folder(plan), frameworks_mib});
    }
    std::erase_if(rooms, [](const Room& room) { return redacted::lacks_name(room.folder); });
    return rooms;
}

std::string stopping_on_failure(const std::string& command) {
    const bool is_list = contains(command, " && ") || command.starts_with("! ");
    return is_list && !contains(command, "\n") ? command + " || exit 1" : command;
}

std::vector<std::string> sh_lines(const Step& step) {
    std::vector<std::string> lines;
    const auto add = [&](const std::vector<std::string>& commands) {
        for (const std::string& command : commands) {
            lines.push_back(stopping_on_failure(command));
        }
    };
    const Safeguard& guard = step.safeguard;
    if (guard.empty()) {
        add(step.commands);
        return lines;
    }
    // A shell takes a signal only once its command has ended, so the outer one waits until all is put back. The
    // inner one does that even if the outer one is killed.
    lines = {"trap 'exit 1' HUP INT QUIT TERM", "(", "trap 'exit 1' HUP INT PIPE QUIT TERM"};
    add(guard.before);
    append(lines,
           {"# shellcheck disable=SC2317", "put_back() {", "trap '' HUP INT PIPE QUIT TERM; trap - EXIT; set +e"});
    append(lines, guard.put_back);
    // Signals call it too: a plain `exit` on a second signal could end the shell before the function's first line.
    append(lines, {R"(exit "$1")", "}", "trap 'put_back 1' HUP INT PIPE QUIT TERM; trap 'put_back $?' EXIT"});
    add(step.commands);
    add(guard.after);
    append(lines, {"trap - EXIT", ")", "trap - HUP INT QUIT TERM"});
    return lines;
}

} // namespace cudacheck::demands
