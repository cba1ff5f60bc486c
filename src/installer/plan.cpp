#include "cudacheck/installer/plan.hpp"

#include "cudacheck/core/lists.hpp"

namespace cudacheck {
namespace {

// Lower bounds, since a script that refuses a disk on which it would fit is worse than one that runs out of room.
constexpr std::int64_t toolkit_mib = 3072;
constexpr std::int64_t cudnn_mib = 768;
constexpr std::int64_t frameworks_mib = 1024;

std::string toolkit_folder(const Plan& plan) {
    if (!plan.options.prefix.empty()) {
        return plan.options.prefix;
    }
    if (!any_of(plan.steps, [](const Step& step) {
            return has(std::array{StepKind::InstallToolkit, StepKind::InstallCudnn}, step.id.kind) && step.needs_root();
        })) {
        return "~/";
    }
    return plan.machine.system.is_windows() ? "C:\\" : "/usr/local";
}

template <typename What>
bool provides(const Steps& steps) {
    return any_of(steps, [](const Step& step) {
        return any_of(step.actions, [](const Action& action) {
            return any_of(action.provides, [](const Part& part) { return std::holds_alternative<What>(part); });
        });
    });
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
    std::vector<Room> rooms;
    const std::int64_t system_parts =
        (provides<Toolkit>(plan.steps) ? toolkit_mib : 0) + (provides<Cudnn>(plan.steps) ? cudnn_mib : 0);
    if (system_parts > 0) {
        rooms.push_back({toolkit_folder(plan), system_parts});
    }
    if (provides<FrameworkChoice>(plan.steps)) {
        rooms.push_back({python_folder(plan), frameworks_mib});
    }
    std::erase_if(rooms, [](const Room& room) { return redacted::lacks_name(room.folder); });
    return rooms;
}

} // namespace cudacheck
