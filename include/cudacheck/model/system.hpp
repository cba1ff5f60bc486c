#pragma once

#include "cudacheck/core/names.hpp"
#include "cudacheck/core/version.hpp"
#include "cudacheck/model/fact.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cudacheck {

enum class OsFamily { Linux, Windows, Macos };
constexpr auto spellings(OsFamily /*tag*/) { return spelled("linux", "windows", "macos"); }

enum class CpuArch { X86_64, Aarch64, Other };
constexpr auto spellings(CpuArch /*tag*/) { return spelled("x86_64", "aarch64", "other"); }

enum class Wsl { None, Version1, Version2 };
constexpr auto spellings(Wsl /*tag*/) { return spelled("none", "wsl1", "wsl2"); }

enum class PackageTool { None, Apt, Dnf, Yum, Tdnf, Zypper };
constexpr auto spellings(PackageTool /*tag*/) { return spelled("none", "apt-get", "dnf", "yum", "tdnf", "zypper"); }

/// What put a driver, toolkit or library on the machine, and so what must repair or remove it.
enum class Origin { Unknown, NvidiaPackage, DistributionPackage, Runfile, Exe, Archive, Conda, Pip, Module, Host };
constexpr auto spellings(Origin /*tag*/) {
    return spelled("unknown", "nvidia-package", "distribution-package", "runfile", "exe", "archive", "conda", "pip",
                   "environment-module", "host");
}

struct User {
    /// Root, or an elevated administrator.
    bool is_root = false;
    Fact<bool> can_become_root;
    /// Running under sudo, which hides the user's own environment.
    bool under_sudo = false;
    /// Empty when unknown.
    std::string home;
    /// The login shell's file name: "bash", "zsh", "fish". Empty when unknown.
    std::string shell;
    /// Where that shell's start-up files are, if a variable moved them. Empty for the usual place.
    std::string shell_folder;

    /// Known to be no root, and unable to become it.
    bool lacks_root() const { return !is_root && can_become_root.is(false); }
};

/// The batch job that this process is a part of.
struct Job {
    enum class Scheduler { Slurm, Pbs, Lsf };

    Scheduler scheduler = Scheduler::Slurm;
    /// Whether it was given a GPU on this node.
    Fact<bool> has_gpu;
    /// The scheduler did not start this process, as with the shell of `salloc`.
    bool is_outside_step = false;
};
constexpr auto spellings(Job::Scheduler /*tag*/) { return spelled("slurm", "pbs", "lsf"); }

struct System {
    std::optional<OsFamily> family;
    /// os-release's `ID`, or "windows". Empty when unknown.
    std::string id;
    /// os-release's `VERSION_ID`, or 10 or 11.
    std::optional<Version> version;
    /// os-release's `ID_LIKE`.
    std::vector<std::string> like;
    /// The release of the base where os-release names it (`UBUNTU_CODENAME`), else its own.
    std::string codename;
    /// For people: "Ubuntu 24.04".
    std::string name;
    std::optional<CpuArch> arch;
    Fact<Version> glibc;
    /// `uname -r`
    std::string kernel;
    Wsl wsl = Wsl::None;
    bool container = false;
    /// The system's files cannot be changed by a package manager in the usual way (ostree, NixOS).
    bool immutable = false;
    bool laptop = false;
    /// A cluster's node outside any job.
    bool login_node = false;
    /// The L4T release of a Jetson.
    Fact<Version> jetson;
    /// apt's source lists that name NVIDIA's repositories and have only the retired key, or none, to check them.
    std::vector<std::string> outdated_apt_lists;
    std::string host_name;
    User user;
    /// The packages that dpkg began to install or configure, and did not finish.
    std::vector<std::string> unfinished_packages;
    std::optional<Job> job;

    bool is_windows() const { return family == OsFamily::Windows; }
    bool is_linux() const { return family == OsFamily::Linux; }
    /// The driver is Windows' own, and numbered as such.
    bool has_windows_driver() const { return is_windows() || wsl != Wsl::None; }
    /// The driver belongs to a host system, and none may be installed here.
    bool is_guest() const { return container || wsl != Wsl::None; }
    /// The driver's kernel modules are this system's to load and build.
    bool owns_modules() const { return !is_windows() && !is_guest() && !jetson.is_present(); }
};

// A platform that is not known is taken for Linux on x86_64.
inline OsFamily family_of(const System& system) { return system.family.value_or(OsFamily::Linux); }
inline CpuArch arch_of(const System& system) { return system.arch.value_or(CpuArch::X86_64); }

/// The variable whose folders are searched for shared libraries.
inline const char* library_path_variable(OsFamily family) {
    return family == OsFamily::Windows ? "PATH" : "LD_LIBRARY_PATH";
}

} // namespace cudacheck
