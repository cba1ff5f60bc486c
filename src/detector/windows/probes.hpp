#pragma once

#include "detector/probes.hpp"

// The probes for Windows. They use only the `Host`, and so run on any system in tests.
// They follow `probe_system` in this order, and come before the driver is asked.
namespace cudacheck::windows {

/// The release, the user, the stored variables, the watchdog's delay and `zlibwapi.dll`.
Observation look_at_system(const ProbeInput& input);
/// What Device Manager knows of NVIDIA GPUs and their driver, with or without one that works.
Observation look_at_devices(const ProbeInput& input);
/// Every Visual Studio and Build Tools, and their compilers.
Observation look_at_visual_studio(const ProbeInput& input);

/// NVIDIA's number for the driver that Windows lists as "32.0.15.6094": 560.94.
std::optional<Version> nvidia_driver_version(std::string_view listed);

} // namespace cudacheck::windows
