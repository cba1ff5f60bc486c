#include "installer/driver.hpp"

#include "installer/methods.hpp"
#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/drivers.hpp"
#include "cudacheck/tables/name_pattern.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

std::optional<NewDriver> new_driver(const DriverChoice& choice, const Tables& tables) {
    if (choice.action == DriverChoice::Action::Keep || !choice.version) {
        return std::nullopt;
    }
    const int branch = choice.version->major();
    const bool open_only = branch > tables.get<DriverTable>().last_proprietary_branch;
    return NewDriver{branch, choice.flavour.value_or(open_only ? ModuleFlavour::Open : ModuleFlavour::Proprietary)};
}

Step windows_driver_step(int branch, const InstallSite& site) {
    const DriverBranch* row = site.tables.get<DriverTable>().branch_of(Version{branch});
    const std::string release = row != nullptr && row->latest_windows
                                    ? fmt::format("{} or another release of R{}", row->latest_windows->str(), branch)
                                    : fmt::format("a release of R{}", branch);
    Step step{.title = fmt::format("Install Windows driver R{}", branch),
              .root = true,
              .manual = true,
              .licence = true,
              .note = fmt::format("Download {} for your GPU from https://www.nvidia.com/drivers and run it.", release)};
    if (site.machine.system.wsl == Wsl::None) {
        step.reboot = true;
    } else {
        step.note += " Do that in Windows, then run `wsl --shutdown`. Never install a Linux driver inside WSL.";
    }
    return step;
}

std::string distribution_advice(const NewDriver& driver, const InstallSite& site) {
    const System& system = site.machine.system;
    const Packaging* packaging = packaging_of(system, site.tables);
    if (packaging != nullptr && !packaging->advice.empty() && (!system.immutable || packaging->own_driver_only)) {
        return filled(packaging->advice,
                      {{"branch", std::to_string(driver.branch)}, {"flavour", std::string(name_of(driver.flavour))}});
    }
    if (system.immutable) {
        return "This system's files are read-only. Use its image that includes NVIDIA's driver, or its own way of "
               "adding packages. Never use a runfile.";
    }
    if (site.machine.driver.origin == Origin::DistributionPackage) {
        return "The present driver came from the distribution or a repository for it. Take the new one from there. "
               "If it has none, remove the present driver and run `cudacheck plan` again: two sources must not mix.";
    }
    return "Use the distribution's own driver packages, or follow "
           "https://docs.nvidia.com/datacenter/tesla/driver-installation-guide/.";
}

Steps new_driver_steps(const NewDriver& driver, DriverSource source, const InstallSite& site) {
    switch (source) {
    case DriverSource::NvidiaRepository:
        return repository_driver_steps(driver, site);
    case DriverSource::UbuntuArchive:
        return ubuntu_driver_steps(driver, site);
    case DriverSource::Runfile:
        return runfile_driver_steps(driver, site);
    case DriverSource::ByHand:
        break;
    }
    return {driver_by_hand_step(driver, site)};
}

} // namespace

std::string NewDriver::label() const {
    return fmt::format("driver R{} with the {} kernel modules", branch, name_of(flavour));
}

std::optional<DriverSource> new_driver_source(const Selection& selection, const InstallSite& site) {
    const auto driver = new_driver(selection.driver, site.tables);
    if (!driver) {
        return std::nullopt;
    }
    return driver_source(selection.method, site.machine, driver->branch, driver->flavour, site.tables)
        .value_or(DriverSource::ByHand);
}

bool has_driver_package(const Machine& machine, std::string_view part) {
    return any_of(machine.driver.packages, [&](const std::string& name) { return contains(name, part); });
}

std::string uninstall_runfile(const System& system) {
    return fmt::format("if [ -x /usr/bin/nvidia-uninstall ]; then {}; fi",
                       shell::as_root(system, "/usr/bin/nvidia-uninstall --silent"));
}

Step driver_by_hand_step(const NewDriver& driver, const InstallSite& site) {
    const System& system = site.machine.system;
    if (system.has_windows_driver()) {
        return windows_driver_step(driver.branch, site);
    }
    if (system.container) {
        return {.title = fmt::format("Install {} on the container's host", driver.label()),
                .manual = true,
                .note = "A container gets its driver from the host and must hold none. Run `cudacheck plan` there."};
    }
    if (system.jetson.is_present()) {
        return {.title = "Upgrade or reflash JetPack",
                .root = true,
                .reboot = true,
                .manual = true,
                .note = "A Jetson's driver is part of JetPack, and no other runs on it. See "
                        "https://developer.nvidia.com/embedded/jetpack."};
    }
    return {.title = "Install " + driver.label(),
            .root = true,
            .reboot = true,
            .manual = true,
            .note = distribution_advice(driver, site)};
}

Steps driver_steps(const Selection& selection, const InstallSite& site) {
    const auto driver = new_driver(selection.driver, site.tables);
    const auto source = new_driver_source(selection, site);
    if (!driver || !source) {
        return repair_driver_steps(selection.driver.repairs, site);
    }
    const System& system = site.machine.system;
    Steps steps = new_driver_steps(*driver, *source, site);
    // On Windows the one step is for a person already, and its note says where the driver is.
    return system.has_windows_driver() ? steps : or_ask_administrator(steps, "install " + driver->label(), system);
}

} // namespace cudacheck
