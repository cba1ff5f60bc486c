#include "cudacheck/installer/plan.hpp"

#include "cudacheck/core/lists.hpp"

namespace cudacheck {
namespace {

// Lower bounds, since a script that refuses a disk on which it would fit is worse than one that runs out of room.
constexpr std::int64_t toolkit_mib = 3072;
constexpr std::int64_t cudnn_mib = 768;
constexpr std::int64_t frameworks_mib = 1024;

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

std::vector<Room> room_to_install(const Plan& plan) {
    if (!plan.solution.selection || plan.solution.selection->method == Method::Docker) {
        return {};
    }
    const Selection& selection = *plan.solution.selection;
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

} // namespace cudacheck
