#include "matrix/checks/driver/state.hpp"
#include "matrix/checks/severity.hpp"
#include "matrix/checks/windows/checks.hpp"

#include "cudacheck/core/lists.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using driver_state::driver_error;
using driver_state::gpu_error;
using remedy::Advice;

std::optional<Finding> device_finding(const DeviceProblem& problem) {
    const std::string shown = fmt::format("Device Manager shows code {} for the {}.", problem.code, problem.gpu);
    if (problem.code == DeviceProblem::disabled) {
        return gpu_error(
            FindingId::GpuDisabled, fmt::format("the {} is disabled", problem.gpu), {shown},
            {Advice{"In Device Manager, under Display adapters, right-click it and choose Enable device"}});
    }
    if (problem.code == DeviceProblem::not_connected) {
        return gpu_error(FindingId::GpuDisabled, fmt::format("the {} is switched off or unplugged", problem.gpu),
                         {"Windows remembers it, and does not find it now."},
                         {Advice{"On a laptop, turn off the eco or integrated-only mode in the maker's tool. Otherwise "
                                 "check the card's seat and power, or the cable of its enclosure"}});
    }
    if (problem.code == DeviceProblem::needs_restart) {
        return driver_error(FindingId::RebootRequired, "Windows must restart before it can use the GPU", {shown},
                            {Advice{"Restart Windows"}});
    }
    // Any other code of a GPU without NVIDIA's driver says only that the driver is missing.
    if (!problem.has_nvidia_driver) {
        return std::nullopt;
    }
    return gpu_error(FindingId::GpuFault, fmt::format("Windows has stopped the {}", problem.gpu),
                     {shown, "CUDA cannot use a GPU in this state."},
                     {Advice{"Restart Windows. If the code stays, install NVIDIA's driver again as a clean "
                             "installation, and check the card's power"}});
}

void check_problems(const Machine& machine, Findings& findings) {
    const bool another_works = any_of(machine.gpus, [](const Gpu& gpu) { return gpu.listed_by_driver; });
    for (const DeviceProblem& problem : machine.windows.device_problems) {
        auto finding = device_finding(problem);
        // A virtual machine's GPU can work without being on the bus.
        if (!finding || (another_works && problem.code == DeviceProblem::not_connected)) {
            continue;
        }
        finding->severity = another_works ? Severity::Warning : Severity::Error;
        finding->places = checks::places_where(
            machine.gpus, [&](const Gpu& gpu) { return !gpu.listed_by_driver && gpu.label() == problem.gpu; });
        findings.push_back(*finding);
    }
}

/// The watchdog affects only people who write kernels, so it is reported only where a toolkit is installed.
void check_tdr_watchdog(const Machine& machine, Findings& findings) {
    constexpr int roomy_seconds = 10;
    constexpr int advised_seconds = 60;
    const Fact<int>& limit = machine.windows.watchdog_seconds;
    const Gpu* gpu = find_first(machine.gpus, [](const Gpu& one) {
        return one.visible && one.watchdog.value().value_or(one.driver_model == "WDDM");
    });
    if (gpu == nullptr || !limit.is_present() || *limit >= roomy_seconds ||
        checks::toolkit_in_use(machine) == nullptr) {
        return;
    }
    Finding finding = gpu_error(
        FindingId::DisplayWatchdog,
        fmt::format("Windows may end a kernel that runs for over {}",
                    counted(static_cast<std::size_t>(*limit), "second")),
        {fmt::format("The {} is under the display's watchdog (TDR). It matters only if you see \"the launch timed out "
                     "and was terminated\": then split the kernel's work, or raise the limit.",
                     gpu->label())},
        {remedy::ExtendWatchdog{advised_seconds}});
    finding.severity = Severity::Note;
    findings.push_back(std::move(finding));
}

} // namespace

void check_windows_devices(const Situation& situation, Findings& findings) {
    check_problems(situation.machine, findings);
    check_tdr_watchdog(situation.machine, findings);
}

} // namespace cudacheck
