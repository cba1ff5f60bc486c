#pragma once

#include "cudacheck/model/driver.hpp"
#include "cudacheck/tables/linux_driver.hpp"

#include <optional>
#include <string_view>

// Readers of the texts in which Linux describes itself and its driver.
namespace cudacheck {

/// Sets the distribution's id, version and names.
void read_os_release(std::string_view text, System& system);

/// From `uname -r`.
Wsl wsl_of_kernel(std::string_view release);

/// The L4T release in `/etc/nv_tegra_release`: "# R36 (release), REVISION: 4.3, ..." is 36.4.3.
std::optional<Version> parse_tegra_release(std::string_view text);

struct ModuleBanner {
    Version version;
    ModuleFlavour flavour = ModuleFlavour::Proprietary;
};

/// "NVIDIA UNIX Open Kernel Module for x86_64  580.178.04", as in `/proc/driver/nvidia/version` and the kernel's log.
std::optional<ModuleBanner> parse_module_banner(std::string_view text);

/// Adds the latest Xid of each code, and the latest message of each kind.
void read_kernel_log(std::string_view log, const LinuxDriverTable& table, Kernel& kernel);

} // namespace cudacheck
