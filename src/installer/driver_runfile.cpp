#include "installer/driver.hpp"
#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/installers.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

/// Another vendor's GPU draws the desktop, and NVIDIA's OpenGL files would break it.
bool is_hybrid_laptop(const Machine& machine) {
    const bool laptop = machine.system.laptop || any_of(machine.gpus, [](const Gpu& gpu) {
                            return icontains(gpu.name, "laptop") || icontains(gpu.name, "mobile");
                        });
    return laptop && !any_of(machine.gpus, [](const Gpu& gpu) { return gpu.drives_display.is(true); });
}

/// Makes `line` do nothing once this runfile's driver runs. A driver that is to replace itself has no such sign.
std::string until_running(const std::string& line, const DriverRunfile& runfile, const Machine& machine) {
    if (machine.driver.version.is(runfile.driver)) {
        return line;
    }
    return fmt::format("grep -qsF {} /sys/module/nvidia/version || {}", runfile.driver.str(), line);
}

Step stop_desktop_step(const DriverRunfile& runfile, const Machine& machine) {
    const System& system = machine.system;
    const auto if_active = [&](std::string_view unit, const std::string& action) {
        const std::string stop = shell::as_root(system, "systemctl " + action);
        return until_running(fmt::format("! systemctl -q is-active {} || {}", unit, stop), runfile, machine);
    };
    Step step{.title = "Stop the display manager",
              .commands = {if_active("display-manager", "isolate multi-user.target")},
              .root = true,
              .stops_desktop = true,
              .note = "This closes the desktop. Go on from a text console (Ctrl+Alt+F3) or over SSH, with no program "
                      "using the GPU.",
              .undo = {shell::as_root(system, "systemctl default")}};
    if (!machine.driver.version.is_absent()) {
        step.commands.push_back(if_active("nvidia-persistenced", "stop nvidia-persistenced"));
    }
    if (machine.driver.fabric_manager.running.is(true)) {
        step.commands.push_back(if_active("nvidia-fabricmanager", "stop nvidia-fabricmanager"));
    }
    return step;
}

/// The installer would find out only after the present driver is gone.
Step trial_build_step(const DriverRunfile& runfile, const NewDriver& driver, const Machine& machine) {
    const std::string line = fmt::format(
        R"x({{ trial=$(mktemp -d) && sh {} --extract-only --target "$trial/driver" && make -C "$trial/driver/{}" )x"
        R"x(-j "$(nproc)" IGNORE_CC_MISMATCH=1 modules && rm -rf "$trial"; }})x",
        shell::quote(runfile.download.file), driver.flavour == ModuleFlavour::Open ? "kernel-open" : "kernel");
    return {.title = "Check that the new driver's modules build for this kernel",
            .commands = {until_running(line, runfile, machine)},
            .note = "This installs nothing. If it fails, stop here: the present driver still works."};
}

Step driver_runfile_step(const DriverRunfile& runfile, const NewDriver& driver, const InstallSite& site) {
    const Machine& machine = site.machine;
    const PackageManager manager = PackageManager::require(site);
    const Packaging& packaging = manager.packaging();
    Step step{.title = fmt::format("Install driver {} with the {} kernel modules", runfile.driver.str(),
                                   name_of(driver.flavour)),
              .root = true,
              .reboot = true,
              .licence = true,
              .removes = !machine.driver.version.is_absent(),
              .note = "DKMS rebuilds the modules for each new kernel. The log is /var/log/nvidia-installer.log."};
    std::vector<std::string> words{"sh", runfile.download.file, "--silent", "--dkms",
                                   driver.flavour == ModuleFlavour::Open ? runfile.open_option
                                                                         : runfile.proprietary_option};
    std::erase(words, "");
    if (is_hybrid_laptop(machine)) {
        words.emplace_back("--no-opengl-files");
        step.note += " Another GPU draws this laptop's desktop, so NVIDIA's OpenGL is left out, as the toolkit "
                     "installer's --no-opengl-libs does.";
    }
    if (machine.kernel.secure_boot.is(true)) {
        append(words, {"--module-signing-secret-key=" + packaging.signing_key,
                       "--module-signing-public-key=" + packaging.signing_certificate});
    }
    const std::string line = shell::as_root(machine.system, shell::command(machine.system, words));
    if (!machine.was_probed() || !machine.driver.packages.empty()) {
        step.commands = {manager.remove_drivers()};
        step.removes = true;
        step.note = "Driver packages would conflict, and are removed first. " + step.note;
    }
    step.commands.push_back(until_running(line, runfile, machine));
    step.safeguard = driver_safeguard(driver.branch, site);
    if (machine.driver.version.is_absent()) {
        step.undo = {uninstall_runfile(machine.system)};
    }
    return step;
}

} // namespace

Steps runfile_driver_steps(const NewDriver& driver, const InstallSite& site) {
    const Machine& machine = site.machine;
    const DriverRunfile* runfile = site.tables.get<InstallerTable>().driver(driver.branch, arch_of(machine.system));
    const auto manager = PackageManager::of(site);
    if (runfile == nullptr || !manager) {
        return {driver_by_hand_step(driver, site)};
    }
    Steps steps = manager->downloader_steps();
    steps.push_back(shell::download_step("Download driver " + runfile->driver.str(), {runfile->download}, site));
    steps.push_back(module_tools_step(Headers::Running, site));
    if (!machine.driver.version.is_absent()) {
        steps.push_back(trial_build_step(*runfile, driver, machine));
    }
    // The installer loads the modules as a test, so the firmware must trust their key beforehand.
    if (needs_enrolment(machine)) {
        append(steps, signing_key_steps(site));
        steps.push_back(enrol_key_step(site));
    }
    if (!machine.kernel.module_loaded.is(true)) {
        steps.push_back(disable_nouveau_step(site));
    }
    steps.push_back(stop_desktop_step(*runfile, machine));

    steps.push_back(driver_runfile_step(*runfile, driver, site));
    if (machine.driver.fabric_manager.has_switches.is(true)) {
        append(steps, fabric_manager_steps(runfile->driver, DriverSource::Runfile, site));
    }
    return steps;
}

} // namespace cudacheck
