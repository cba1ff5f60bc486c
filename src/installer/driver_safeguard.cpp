#include "installer/driver.hpp"

#include "cudacheck/core/lists.hpp"
#include "installer/package_manager.hpp"
#include "installer/shell.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

/// The runfile's record: its version, then a line that starts with 0 or 1 for each link and file that it installed.
constexpr std::string_view runfile_log = "/var/lib/nvidia/log";

/// Prints the word that asks for each installed package of a driver, and of Ubuntu's prebuilt modules.
std::string driver_releases(const PackageManager& manager) {
    return manager.list() + R"( | awk '$1 ~ /nvidia|cuda-drivers|libcuda1|libnv/ && $2 ~ /^[3-9][0-9][0-9]\./ || )"
                            R"($1 ~ /^linux-(modules|objects|signatures)-nvidia-/ {print $3}' | sort)";
}

/// Fetches `$package` into the working folder.
std::string fetch_package(const PackageManager& manager, const System& system) {
    switch (manager.packaging().tool) {
    case PackageTool::Apt:
        // An archive drops a release once it has a newer one.
        return fmt::format(R"(apt-get download "$package" || {{ {} && {}; }})", manager.install({"dpkg-repack"}),
                           shell::as_root(system, R"(dpkg-repack "${package%%=*}")"));
    case PackageTool::Zypper:
        return manager.run(R"(--non-interactive --pkg-cache-dir "$PWD" download "$package")");
    case PackageTool::Dnf:
        return manager.run(R"(download "$package")");
    default:
        return manager.run(R"(reinstall -y --downloadonly --downloaddir="$PWD" "$package")");
    }
}

} // namespace

Safeguard driver_safeguard(int branch, const InstallSite& site) {
    const Machine& machine = site.machine;
    if (machine.driver.version.is_absent()) {
        return {};
    }
    const PackageManager manager = PackageManager::require(site);
    const std::string folder = "cudacheck-old-driver-" + machine.driver.version.value().value_or(Version{0}).str();
    const std::string sudo = shell::as_root(machine.system, "");
    const std::string releases = driver_releases(manager);
    const std::string state = fmt::format("{}; {}head -n 1 {} 2>/dev/null || :", releases, sudo, runfile_log);
    const auto line = [&](std::string_view format) {
        return fmt::format(fmt::runtime(format), sudo, folder, state, runfile_log);
    };
    Safeguard guard;
    // `state` is written last, and stays until the new driver is in, so that a second attempt keeps the first's copy.
    guard.before = {
        line("if [ ! -f {1}/state ]; then"),
        line("echo 'Keeping a copy of the present driver in {1}.'; {0}rm -rf {1}; mkdir {1}"),
        fmt::format("for package in $({}); do (cd {} || exit 1; {}) || exit 1; done", releases, folder,
                    fetch_package(manager, machine.system)),
        line("if {0}test -f {3}; then {{ {0}sed -n 's/^[01]: //p' {3}; find /var/lib/nvidia /var/lib/dkms/nvidia "
             "/usr/src/nvidia-* -prune || :; find /lib/modules/ -name 'nvidia*.ko*' || :; }} 2>/dev/null | "
             "{0}tar -cPf {1}/runfile.tar --ignore-failed-read -T -; fi"),
        line("{{ {2}; }} > {1}/state.new; mv {1}/state.new {1}/state"),
        "fi"};
    // rpm does not fail when DKMS cannot build the modules.
    guard.after = {
        fmt::format(
            R"x(for kernel in "$(uname -r)" "$(find /lib/modules/ -mindepth 1 -maxdepth 1 -printf '%f\n' | sort -V | tail -n 1)"; do {0}modinfo -k )x"
            R"("$kernel" -F version nvidia nvidia-current 2>/dev/null || :; done | grep -q '^{1}\.' || )"
            "{{ echo 'The kernel modules of R{1} were not built.' >&2; false; }}",
            sudo, branch),
        line("rm {1}/state")};
    guard.put_back = {line(R"x(if [ "$({2})" != "$(cat {1}/state)" ]; then)x"),
                      "echo 'Putting the earlier driver back.'"};
    if (manager.is_apt()) {
        guard.put_back.push_back(sudo + "DEBIAN_FRONTEND=noninteractive dpkg --configure -a");
    }
    const char* older = manager.is_apt() ? "--allow-downgrades" : "";
    append(guard.put_back,
           {uninstall_runfile(machine.system), manager.remove_drivers(),
            line("find ./{1} -name '*.deb' -o -name '*.rpm' | ") + manager.install_by_xargs({}, older),
            line("if [ -f {1}/runfile.tar ]; then {0}tar -xPf {1}/runfile.tar; {0}depmod -a; {0}ldconfig; fi"), "fi"});
    return guard;
}

} // namespace cudacheck
