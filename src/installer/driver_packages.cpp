#include "installer/driver.hpp"
#include "installer/shell.hpp"
#include "installer/system_packages.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/name_pattern.hpp"

#include <fmt/core.h>
#include <utility>

namespace cudacheck {
namespace {

using Names = PackageManager::Names;

/// Empty when no driver is installed, or its version is not known.
std::optional<int> present_branch(const Machine& machine) {
    const Fact<Version>& version = machine.driver.version;
    return version.is_present() ? std::optional(version->major()) : std::nullopt;
}

bool replaces_driver(const Machine& machine) { return !machine.driver.version.is_absent(); }

bool may_have_runfile(const Machine& machine) {
    return machine.driver.runfile_installed || (replaces_driver(machine) && machine.driver.origin == Origin::Unknown);
}

bool has_switches(const Machine& machine) {
    const FabricManager& fabric = machine.driver.fabric_manager;
    return fabric.has_switches.is(true) || fabric.installed.is(true);
}

/// Removes the packages that carry the old branch in their name in the same run, since apt then downloads all that
/// is new before it removes anything. A name that ends in `-` tells it to remove.
std::string apt_swap(const Names& packages, int branch, std::string options, const InstallSite& site) {
    const PackageManager manager = PackageManager::require(site);
    const std::optional<int> old = present_branch(site.machine);
    if (!old || *old == branch) {
        return manager.install(packages, options);
    }
    if (*old > branch) {
        options += options.empty() ? "--allow-downgrades" : " --allow-downgrades";
    }
    return fmt::format(R"(dpkg-query -W | awk '$1 ~ /(nvidia|cuda-drivers).*-{}/ {{print $1 "-"}}' | {})", *old,
                       manager.install_by_xargs(packages, options));
}

std::string swap(const Names& packages, int branch, const std::string& options, const InstallSite& site) {
    const PackageManager manager = PackageManager::require(site);
    if (manager.is_apt()) {
        return apt_swap(packages, branch, options, site);
    }
    Names all{options, replaces_driver(site.machine) ? "--allowerasing" : "", extra_repository_option(site)};
    std::erase(all, "");
    return manager.install(packages, join(all, " "));
}

/// A runfile's driver goes only once the packages are downloaded.
std::vector<std::string> clear_runfile_commands(const Names& packages, int branch, const InstallSite& site) {
    if (!may_have_runfile(site.machine)) {
        return {};
    }
    const std::string download_only(PackageManager::require(site).download_only());
    return {swap(packages, branch, download_only, site) + " && " + uninstall_runfile(site.machine.system)};
}

Steps dkms_steps(const InstallSite& site) {
    Steps steps{module_tools_step(Headers::Newest, site)};
    if (needs_enrolment(site.machine)) {
        append(steps, signing_key_steps(site));
    }
    return steps;
}

Step driver_packages_step(const NewDriver& driver, const Names& packages, const InstallSite& site) {
    Step step{.title = "Install " + driver.label(),
              .commands = clear_runfile_commands(packages, driver.branch, site),
              .root = true,
              .licence = true,
              .removes = replaces_driver(site.machine) || may_have_runfile(site.machine),
              .needs_repository = true,
              .safeguard = driver_safeguard(driver.branch, site)};
    if (!step.removes) {
        step.undo = {PackageManager::require(site).remove_drivers()};
    }
    return step;
}

/// Adds what must follow the driver's packages, and the restart after it all.
Steps finished(Steps steps, const NewDriver& driver, DriverSource source, bool signed_modules,
               const InstallSite& site) {
    if (has_switches(site.machine)) {
        append(steps, fabric_manager_steps(Version{driver.branch}, source, site));
    }
    if (!signed_modules && needs_enrolment(site.machine)) {
        steps.push_back(enrol_key_step(site));
    }
    steps.back().reboot = true;
    return steps;
}

/// Has no commands where the packages carry their branch in their name.
Step hold_branch_step(const DriverPackages& row, int branch, const InstallSite& site) {
    const PackageManager manager = PackageManager::require(site);
    const Placeholders values{{"branch", std::to_string(branch)}};
    Step step{.title = fmt::format("Keep the driver on branch R{}", branch),
              .root = true,
              .needs_repository = true,
              .prepares = true};
    if (!row.pin.empty()) {
        step.commands = {manager.install({filled(row.pin, values)})};
        manager.undo_by_removing(step, {filled(row.pin, values)});
    }
    if (!row.stream.empty()) {
        step.undo = {manager.run("module reset -y " + shell::quote(before(row.stream, ":")))};
        step.commands = {step.undo.front(),
                         manager.run("module enable -y " + shell::quote(filled(row.stream, values)))};
    }
    if (!row.lock.empty()) {
        if (replaces_driver(site.machine)) {
            step.commands.push_back(manager.run("versionlock delete '*nvidia*'"));
        }
        step.commands.push_back(manager.run("versionlock add " + shell::quote(filled(row.lock, values))));
        step.undo = {manager.run("versionlock delete " + shell::quote(filled(row.lock, values)))};
        step.was_there.clear();
    }
    return step;
}

/// If `install` fails, the hold returns to the old branch, or the next update would bring the new driver.
void hold_old_branch_on_failure(Step& install, Step& hold, const NewDriver& driver, const InstallSite& site) {
    const Machine& machine = site.machine;
    const std::optional<int> old = present_branch(machine);
    std::vector<std::string> lines = std::exchange(hold.undo, {});
    // The hold hides the old branch's packages, so they are fetched before it.
    hold.safeguard.before = install.safeguard.before;
    if (old == driver.branch) {
        return;
    }
    if (old && machine.driver.origin == Origin::NvidiaPackage) {
        const ModuleFlavour flavour = machine.driver.flavour.value().value_or(driver.flavour);
        if (const auto* row =
                site.tables.get<PackagingTable>().driver(PackageManager::require(site).packaging(), *old, flavour)) {
            append(lines, hold_branch_step(*row, *old, site).commands);
        }
    }
    // A package manager that the failure left half way may refuse the first time.
    install.safeguard.put_back.insert(install.safeguard.put_back.begin(), lines.begin(), lines.end());
    append(install.safeguard.put_back, lines);
}

} // namespace

Steps repository_driver_steps(const NewDriver& driver, const InstallSite& site) {
    const PackageManager manager = PackageManager::require(site);
    const DriverPackages* row =
        site.tables.get<PackagingTable>().driver(manager.packaging(), driver.branch, driver.flavour);
    if (row == nullptr) {
        return {driver_by_hand_step(driver, site)};
    }
    const Names packages = filled(row->packages, {{"branch", std::to_string(driver.branch)}});
    Step install = driver_packages_step(driver, packages, site);
    install.commands.push_back(swap(packages, driver.branch, "", site));
    if (!manager.is_apt() && replaces_driver(site.machine)) {
        // dnf leaves a package that is installed already on its old branch.
        install.commands.push_back(
            manager.run("distro-sync -y --allowerasing '*nvidia*' " + shell::command(site.machine.system, packages)));
    }

    Steps steps = repository_steps(false, site);
    append(steps, dkms_steps(site));
    if (Step hold = hold_branch_step(*row, driver.branch, site); !hold.commands.empty()) {
        if (replaces_driver(site.machine)) {
            hold_old_branch_on_failure(install, hold, driver, site);
        }
        steps.push_back(std::move(hold));
    }
    steps.push_back(install);
    return finished(steps, driver, DriverSource::NvidiaRepository, false, site);
}

Steps ubuntu_driver_steps(const NewDriver& driver, const InstallSite& site) {
    const Machine& machine = site.machine;
    const PackageManager manager = PackageManager::require(site);
    // Ubuntu's Fabric Manager matches only its server drivers.
    const bool server = has_switches(machine) || has_driver_package(machine, "-server");
    const std::string series = fmt::format("{}{}", driver.branch, server ? "-server" : "");
    const std::string variant = series + (driver.flavour == ModuleFlavour::Open ? "-open" : "");
    const bool signed_modules = machine.kernel.secure_boot.is(true) || has_driver_package(machine, "linux-modules-");
    const Names packages{"nvidia-driver-" + variant};

    Steps steps = signed_modules
                      ? Steps{manager.install_step("Install Ubuntu's driver tool", {"ubuntu-drivers-common"})}
                      : dkms_steps(site);
    Step install = driver_packages_step(driver, packages, site);
    if (signed_modules) {
        const std::string line = fmt::format("ubuntu-drivers install {}nvidia:{}", server ? "--gpgpu " : "", variant);
        append(install.commands, {shell::as_root(machine.system, line), manager.install({"nvidia-utils-" + series})});
        install.note = "Ubuntu signs these modules, so Secure Boot accepts them.";
    } else {
        install.commands.push_back(swap(packages, driver.branch, "", site));
    }

    steps.push_back(install);
    return finished(steps, driver, DriverSource::UbuntuArchive, signed_modules, site);
}

} // namespace cudacheck
