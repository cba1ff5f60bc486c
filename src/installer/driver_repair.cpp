#include "installer/driver.hpp"
#include "installer/methods.hpp"
#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

Step reboot_step() {
    return {.title = "Reboot the machine",
            .root = true,
            .reboot = true,
            .note = "The kernel then loads the driver that is installed now."};
}

Step load_step(const System& system) {
    return {.title = "Load the kernel module", .commands = {shell::as_root(system, "modprobe nvidia")}, .root = true};
}

Steps reinstall_runfile_steps(const InstallSite& site) {
    const Driver& driver = site.machine.driver;
    const NewDriver same{driver.version->major(), driver.flavour.value().value_or(ModuleFlavour::Proprietary)};
    if (driver.flavour.is_present() &&
        driver_source(Method::Runfile, site.machine, same.branch, same.flavour, site.tables) == DriverSource::Runfile) {
        return runfile_driver_steps(same, site);
    }
    return {{.title = fmt::format("Run the runfile of driver {} again", driver.version->str()),
             .root = true,
             .reboot = true,
             .manual = true,
             .note = "Run it as root from a text console, with --dkms so that new kernels get the modules too. It is "
                     "at https://www.nvidia.com/drivers."}};
}

Steps reinstall_steps(const InstallSite& site) {
    const Driver& driver = site.machine.driver;
    if (driver.origin == Origin::Runfile && driver.version.is_present()) {
        return reinstall_runfile_steps(site);
    }
    const auto manager = PackageManager::of(site);
    if (!manager || driver.packages.empty()) {
        return {{.title = "Reinstall the driver",
                 .root = true,
                 .reboot = true,
                 .manual = true,
                 .note = "Use what installed it, the package manager or the runfile, and not both."}};
    }
    Step step = manager->install_step("Reinstall the driver's packages", {});
    step.commands.back() = manager->reinstall(driver.packages);
    step.reboot = true;
    if (site.machine.kernel.headers_installed.is(false) && has_driver_package(site.machine, "dkms")) {
        return {headers_step(Headers::Running, site), step};
    }
    return {step};
}

/// Ubuntu builds and signs modules for each of its kernels, in a package for each.
Step prebuilt_modules_step(const PackageManager& manager, const Machine& machine) {
    const std::string package = fmt::format("linux-modules-nvidia-{}{}{}-{{kernel}}", machine.driver.version->major(),
                                            has_driver_package(machine, "-server") ? "-server" : "",
                                            has_driver_package(machine, "-open") ? "-open" : "");
    return manager.install_step("Install the driver's modules for the running kernel", {package});
}

Steps build_modules_steps(const InstallSite& site) {
    const Machine& machine = site.machine;
    const auto manager = PackageManager::of(site);
    if (manager && machine.driver.version.is_present() && has_driver_package(machine, "linux-modules-nvidia")) {
        return {prebuilt_modules_step(*manager, machine)};
    }
    const bool akmods = has_driver_package(machine, "akmod-");
    if (machine.system.immutable || (!akmods && machine.kernel.dkms.is_absent())) {
        return reinstall_steps(site);
    }
    Steps steps;
    if (!machine.kernel.headers_installed.is(true)) {
        steps.push_back(headers_step(Headers::Running, site));
    }
    steps.push_back({.title = "Build the driver's modules for the running kernel",
                     .commands = {shell::as_root(machine.system, akmods ? "akmods --force" : "dkms autoinstall")},
                     .root = true});
    return steps;
}

/// Modules that were built before there was a key are unsigned, and are built anew.
Steps enrol_steps(const InstallSite& site) {
    Steps steps;
    if (site.machine.kernel.signing_key_enrolled.is_absent() && !site.machine.driver.packages.empty()) {
        steps = signing_key_steps(site);
    }
    if (!steps.empty()) {
        append(steps, reinstall_steps(site));
        steps.back().reboot = false;
    }
    steps.push_back(enrol_key_step(site));
    return steps;
}

Steps steps_of(DriverRepair repair, const InstallSite& site) {
    switch (repair) {
    case DriverRepair::Reboot:
        return {reboot_step()};
    case DriverRepair::LoadModule:
        return {load_step(site.machine.system)};
    case DriverRepair::DisableNouveau:
        return {disable_nouveau_step(site)};
    case DriverRepair::BuildModules:
        return build_modules_steps(site);
    case DriverRepair::EnrolKey:
        return enrol_steps(site);
    case DriverRepair::Reinstall:
        break;
    }
    return site.machine.lacks_kernel_module() ? build_modules_steps(site) : reinstall_steps(site);
}

/// Where the driver is not this system's to mend.
std::optional<Step> foreign_repair_step(const std::vector<DriverRepair>& repairs, const InstallSite& site) {
    const System& system = site.machine.system;
    const bool reboot_alone = repairs == std::vector{DriverRepair::Reboot};
    if (system.container) {
        return Step{.title = reboot_alone ? "Reboot the container's host" : "Repair the driver on the container's host",
                    .manual = true,
                    .note = "A container gets its driver from the host. Run `cudacheck doctor` there."};
    }
    if (system.has_windows_driver() && !reboot_alone) {
        return Step{.title = "Reinstall the Windows driver",
                    .root = true,
                    .reboot = true,
                    .manual = true,
                    .note = "Download it for your GPU from https://www.nvidia.com/drivers and run it in Windows."};
    }
    if (system.has_windows_driver()) {
        return Step{.title = "Reboot Windows", .reboot = true, .manual = true};
    }
    if (system.jetson.is_present() && !reboot_alone) {
        return driver_by_hand_step({}, site);
    }
    return std::nullopt;
}

Step remove_runfile_step(const InstallSite& site) {
    const Machine& machine = site.machine;
    const auto manager = PackageManager::of(site);
    Step step{.title = "Remove the driver that the runfile installed", .root = true, .removes = true};
    // The uninstaller takes files that the packages own too, so they must be at hand for a reinstallation.
    if (manager && !machine.driver.packages.empty() && !machine.system.is_guest()) {
        step.commands = {manager->reinstall(machine.driver.packages, manager->download_only())};
        step.needs_repository = true;
    }
    step.commands.push_back(uninstall_runfile(machine.system));
    return step;
}

Step remove_packages_step(const InstallSite& site) {
    const Machine& machine = site.machine;
    const auto manager = PackageManager::of(site);
    Step step{.title = "Remove the Linux driver's packages", .root = true, .manual = !manager, .removes = true};
    if (manager) {
        step.commands = {manager->remove_drivers(), shell::as_root(machine.system, "ldconfig")};
    }
    if (!machine.driver.packages.empty()) {
        step.note = fmt::format("They include {}.", join_prose(machine.driver.packages));
    }
    return step;
}

} // namespace

Steps repair_driver_steps(const std::vector<DriverRepair>& repairs, const InstallSite& site) {
    if (repairs.empty()) {
        return {};
    }
    if (const auto step = foreign_repair_step(repairs, site)) {
        return {*step};
    }
    // The module is loaded once all else is done, and a restart loads it anyway.
    Steps steps;
    for (const DriverRepair repair : repairs) {
        if (repair != DriverRepair::Reboot && repair != DriverRepair::LoadModule) {
            append(steps, steps_of(repair, site));
        }
    }
    const bool reboots = any_of(steps, [](const Step& step) { return step.reboot; });
    if (!reboots) {
        const bool in_the_way = has(repairs, DriverRepair::Reboot) || site.machine.kernel.nouveau_active.is(true);
        append(steps, steps_of(in_the_way ? DriverRepair::Reboot : DriverRepair::LoadModule, site));
    }
    const bool reboot_alone = repairs == std::vector{DriverRepair::Reboot};
    return or_ask_administrator(steps, reboot_alone ? "reboot the machine" : "repair the driver", site.machine.system);
}

Steps remove_driver_steps(const remedy::RemoveDriver& removal, const InstallSite& site) {
    const Driver& driver = site.machine.driver;
    const bool all = site.machine.system.is_guest() || removal.origin == Origin::Unknown;
    Steps steps;
    if (removal.origin == Origin::Runfile || (all && (driver.runfile_installed || driver.packages.empty()))) {
        steps.push_back(remove_runfile_step(site));
    }
    if (removal.origin != Origin::Runfile) {
        steps.push_back(remove_packages_step(site));
    }
    return or_ask_administrator(steps, "remove the driver that clashes", site.machine.system);
}

} // namespace cudacheck
