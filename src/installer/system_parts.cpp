#include "installer/driver.hpp"
#include "installer/methods.hpp"
#include "installer/shell.hpp"
#include "installer/system_packages.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/name_pattern.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

PackageManager::Names fabric_manager_packages(const Version& driver, DriverSource source, const InstallSite& site) {
    const auto manager = PackageManager::of(site);
    const FabricManagerPackages* row = site.tables.get<PackagingTable>().fabric_manager(driver.major());
    const Placeholders values{{"branch", std::to_string(driver.major())}, {"driver", driver.str()}};
    if (manager && source == DriverSource::UbuntuArchive) {
        return filled(PackageManager::Names{"nvidia-fabricmanager-{branch}", "libnvidia-nscq-{branch}"}, values);
    }
    if (!manager || row == nullptr || source != DriverSource::NvidiaRepository) {
        return {};
    }
    return filled(manager->is_apt() ? row->deb : row->rpm, values);
}

Steps fabric_manager_for_installed_driver(const InstallSite& site) {
    const Machine& machine = site.machine;
    DriverSource source = DriverSource::ByHand;
    if (machine.driver.version.is_present() && !machine.system.is_guest()) {
        if (machine.driver.origin == Origin::NvidiaPackage) {
            source = DriverSource::NvidiaRepository;
        } else if (has_driver_package(machine, "-server")) {
            source = DriverSource::UbuntuArchive;
        }
    }
    Steps steps = fabric_manager_steps(machine.driver.version.value().value_or(Version()), source, site);
    if (!steps.back().manual) {
        steps.back().commands.push_back(shell::as_root(machine.system, "systemctl restart nvidia-fabricmanager"));
    }
    return steps;
}

} // namespace

Steps fabric_manager_steps(const Version& driver, DriverSource source, const InstallSite& site) {
    const std::string title = "Install Fabric Manager for the NVSwitches";
    const PackageManager::Names packages = fabric_manager_packages(driver, source, site);
    if (packages.empty()) {
        return {by_hand_step(title, "It must match the driver's version exactly and run on the host, as the service "
                                    "nvidia-fabricmanager. Ubuntu's own package matches only its -server drivers. See "
                                    "https://docs.nvidia.com/datacenter/tesla/fabric-manager-user-guide/index.html.")};
    }
    const System& system = site.machine.system;
    Step step = PackageManager::require(site).install_step(title, packages);
    step.commands.push_back(shell::as_root(system, "systemctl enable nvidia-fabricmanager"));
    step.licence = true;
    step.undo = {shell::as_root(system, "systemctl disable --now nvidia-fabricmanager")};
    step.was_there = "systemctl -q is-enabled nvidia-fabricmanager";
    return {step};
}

Steps system_part_steps(const remedy::InstallSystemPart& install, const InstallSite& site) {
    const System& system = site.machine.system;
    switch (install.part) {
    case remedy::InstallSystemPart::Part::KernelHeaders:
        return or_ask_administrator({headers_step(Headers::Running, site)}, "install the kernel's headers", system);
    case remedy::InstallSystemPart::Part::FabricManager:
        return or_ask_administrator(fabric_manager_for_installed_driver(site), "install Fabric Manager", system);
    case remedy::InstallSystemPart::Part::Zlib:
        break;
    }
    const auto manager = PackageManager::of(site);
    return or_ask_administrator({manager ? manager->install_step("Install zlib", {manager->packaging().zlib})
                                         : by_hand_step("Install zlib", "Use the distribution's package.")},
                                "install zlib", system);
}

} // namespace cudacheck
