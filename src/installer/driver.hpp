#pragma once

#include "installer/package_manager.hpp"

#include "cudacheck/matrix/rules/package_sources.hpp"

#include <optional>

// The parts of a Linux driver's installation and repair.
namespace cudacheck {

struct NewDriver {
    int branch = 0;
    ModuleFlavour flavour = ModuleFlavour::Open;

    /// "driver R580 with the open kernel modules"
    std::string label() const;
};

/// Empty when the driver stays.
std::optional<DriverSource> new_driver_source(const Selection& selection, const InstallSite& site);

Steps repository_driver_steps(const NewDriver& driver, const InstallSite& site);
Steps ubuntu_driver_steps(const NewDriver& driver, const InstallSite& site);
Steps runfile_driver_steps(const NewDriver& driver, const InstallSite& site);
/// The step for a system whose driver only a person can install or change.
Step driver_by_hand_step(const NewDriver& driver, const InstallSite& site);

/// Whether one of the driver's packages has `part` in its name.
bool has_driver_package(const Machine& machine, std::string_view part);
/// Runs the runfile's uninstaller, if it is there.
std::string uninstall_runfile(const System& system);

/// Keeps the present driver's packages or files, and puts them back unless the modules of `branch` come of the step.
/// Empty when there is no driver.
Safeguard driver_safeguard(int branch, const InstallSite& site);

// The kernel's side

/// `Newest` is for a driver that is built at the next start, so that any kernel's headers will do.
enum class Headers { Running, Newest };
Step headers_step(Headers which, const InstallSite& site);
/// The headers, a compiler and DKMS.
Step module_tools_step(Headers which, const InstallSite& site);
Step disable_nouveau_step(const InstallSite& site);
/// Makes the key that modules are signed with, if there is none. It must come before they are built.
Steps signing_key_steps(const InstallSite& site);
/// Has the firmware trust that key.
Step enrol_key_step(const InstallSite& site);
/// Secure Boot is on, and the firmware is not known to trust that key.
bool needs_enrolment(const Machine& machine);

/// `driver` is as much of the version as is known.
Steps fabric_manager_steps(const Version& driver, DriverSource source, const InstallSite& site);

} // namespace cudacheck
