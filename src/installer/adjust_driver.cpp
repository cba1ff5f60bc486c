#include "installer/adjust_driver.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/linux_driver.hpp"
#include "installer/shell.hpp"

namespace cudacheck {
namespace {

using Action = remedy::AdjustDriver::Action;

/// The commands of these steps are written without `sudo`.
Step switch_gpu_on(const InstallSite& site) {
    using Owner = ModuleBlock::Owner;
    const auto& block = site.machine.kernel.block;
    const Owner owner = block.is_present() ? block->owner : Owner::Person;
    Step step{.title = "Switch the NVIDIA GPU on", .reboot = true};
    const auto is_owner = [&](const GraphicsSwitch& tool) { return tool.owner == owner; };
    if (const GraphicsSwitch* tool = find_first(site.tables.get<LinuxDriverTable>().switches, is_owner)) {
        step.commands = {shell::command(site.machine.system, tool->switch_on)};
    } else if (owner == Owner::AsusFirmware) {
        step.commands = {"sh -c 'echo 0 > /sys/devices/platform/asus-nb-wmi/dgpu_disable'"};
    } else if (owner == Owner::Bbswitch) {
        step.commands = {"sh -c 'echo ON > /proc/acpi/bbswitch'", "modprobe nvidia"};
        step.reboot = false;
    } else {
        step.manual = true;
        step.note = "Choose the hybrid mode in the laptop's graphics settings.";
    }
    return step;
}

Step share_gpu(const System& system, const std::string& gpu) {
    std::vector<std::string> words{"nvidia-smi", "-c", "DEFAULT"};
    if (!gpu.empty()) {
        append(words, {"-i", gpu});
    }
    return {.title = "Let programs use the GPU",
            .commands = {shell::command(system, words)},
            .note = "On a shared machine, ask first: someone may have closed it for a reason."};
}

Step plain_step(const remedy::AdjustDriver& adjustment, const InstallSite& site) {
    switch (adjustment.action) {
    case Action::ReloadUvm:
        return {.title = "Reload the driver's nvidia_uvm module",
                .commands = {"modprobe -r nvidia_uvm", "modprobe nvidia_uvm"},
                .note = "Close every program that uses CUDA first. A restart does the same."};
    case Action::CreateDevices:
        return {.title = "Load nvidia_uvm and make its device file",
                .commands = {"modprobe nvidia_uvm", "nvidia-modprobe -u -c 0"},
                .note = "If nvidia-modprobe is not found, install the package of that name."};
    case Action::JoinGroup:
        return {.title = "Join the group that may use the GPU",
                .commands = {"usermod -a -G " + shell::quote(adjustment.subject) + " \"$USER\""},
                .note = "Log out and in again afterwards."};
    case Action::SwitchGpuOn:
        return switch_gpu_on(site);
    case Action::ShareGpu:
        return share_gpu(site.machine.system, adjustment.subject);
    case Action::StartFabricManager:
        return {.title = "Start Fabric Manager",
                .commands = {"systemctl enable nvidia-fabricmanager", "systemctl restart nvidia-fabricmanager"},
                .note = "It refuses to start unless its version is exactly the driver's."};
    }
    return {};
}

} // namespace

Steps adjust_driver_steps(const remedy::AdjustDriver& adjustment, const InstallSite& site) {
    const System& system = site.machine.system;
    Step step = plain_step(adjustment, site);
    step.root = !step.manual;
    for (std::string& line : step.commands) {
        line = system.is_windows() ? line : shell::as_root(system, line);
    }
    return {step};
}

} // namespace cudacheck
