#include "installer/driver.hpp"
#include "installer/shell.hpp"
#include "installer/system_packages.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

PackageManager::Names header_packages(Headers which, const Packaging& packaging, const System& system) {
    for (const auto& [word, package] : packaging.variant_headers) {
        if (contains(system.kernel, word)) {
            return {package};
        }
    }
    if (which == Headers::Newest && !packaging.newest_headers.empty()) {
        return packaging.newest_headers;
    }
    return {packaging.headers};
}

/// Null unless DKMS signs the modules: akmods and immutable systems have keys of their own.
const Packaging* packaging_with_key(const InstallSite& site) {
    const Packaging* packaging = packaging_of(site.machine.system, site.tables);
    const bool own_key = site.machine.system.immutable || has_driver_package(site.machine, "akmod-");
    return packaging == nullptr || packaging->signing_key.empty() || own_key ? nullptr : packaging;
}

Step headers_by_hand_step() {
    return by_hand_step("Install the headers of the running kernel",
                        "Use the distribution's package for the kernel that `uname -r` names: linux-headers or "
                        "kernel-devel, as a rule.");
}

} // namespace

Step headers_step(Headers which, const InstallSite& site) {
    const auto manager = PackageManager::of(site);
    if (!manager) {
        return headers_by_hand_step();
    }
    Step step = manager->install_step("Install the kernel's headers",
                                      header_packages(which, manager->packaging(), site.machine.system));
    step.note = "If the repository no longer has them, update the system, reboot and run this again.";
    return step;
}

Step module_tools_step(Headers which, const InstallSite& site) {
    const PackageManager manager = PackageManager::require(site);
    const Packaging& packaging = manager.packaging();
    PackageManager::Names packages = header_packages(which, packaging, site.machine.system);
    append(packages, packaging.module_tools);
    Step step = manager.install_step("Install the kernel's headers and DKMS", packages);
    if (!packaging.dkms_repository.empty()) {
        step.commands = {fmt::format("rpm -q --quiet epel-release || {}", manager.install({packaging.dkms_repository})),
                         manager.install(packages, extra_repository_option(site))};
        step.note = "DKMS comes from the EPEL repository.";
    }
    return step;
}

Step disable_nouveau_step(const InstallSite& site) {
    const System& system = site.machine.system;
    const std::string file = "/etc/modprobe.d/disable-nouveau.conf";
    Step step{.title = "Disable nouveau",
              .root = true,
              .reboot = !site.machine.kernel.nouveau_active.is(false),
              .edits = {file}};
    const auto manager = PackageManager::of(site);
    if (!manager) {
        step.manual = true;
        step.note = fmt::format("Put the lines `blacklist nouveau` and `options nouveau modeset=0` in {}, or where "
                                "this system keeps such settings. Then rebuild the initramfs.",
                                file);
        return step;
    }
    const std::string rebuild = shell::as_root(system, manager->is_apt() ? "update-initramfs -u" : "dracut --force");
    step.commands = {shell::write_as_root(system, {"blacklist nouveau", "options nouveau modeset=0"}, file), rebuild};
    step.undo = {rebuild};
    return step;
}

bool needs_enrolment(const Machine& machine) {
    return machine.kernel.secure_boot.is(true) && !machine.kernel.signing_key_enrolled.is(true);
}

Steps signing_key_steps(const InstallSite& site) {
    const System& system = site.machine.system;
    const Packaging* packaging = packaging_with_key(site);
    if (packaging == nullptr || site.machine.kernel.signing_key_enrolled.is_present()) {
        return {};
    }
    const std::string make = fmt::format("openssl req -new -x509 -newkey rsa:2048 -nodes -days 36500 -subj /CN=DKMS "
                                         "-keyout {} -outform DER -out {}",
                                         packaging->signing_key, packaging->signing_certificate);
    return {{.title = "Make a key to sign modules with, if there is none",
             .commands = {shell::as_root(system, "mkdir -p " + parent_path(packaging->signing_key)),
                          fmt::format("{} || {}", shell::as_root(system, "test -e " + packaging->signing_key),
                                      shell::as_root(system, make))},
             .root = true}};
}

Step enrol_key_step(const InstallSite& site) {
    Step step{.title = "Enrol the modules' signing key for Secure Boot", .root = true, .reboot = true, .manual = true};
    const Packaging* packaging = packaging_with_key(site);
    if (packaging == nullptr) {
        step.note = "Import the certificate that signs this system's own modules with `mokutil --import`, reboot and "
                    "choose Enroll MOK. Or turn Secure Boot off in the firmware.";
        return step;
    }
    step.commands = {shell::as_root(site.machine.system, "mokutil --import " + packaging->signing_certificate)};
    step.note = "Choose a password, reboot, choose Enroll MOK on the blue screen and type the password again.";
    return step;
}

} // namespace cudacheck
