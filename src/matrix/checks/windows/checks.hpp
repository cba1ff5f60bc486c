#pragma once

#include "cudacheck/matrix/checks/checks.hpp"

// The checks that only Windows has. They say nothing on other systems.
namespace cudacheck {

/// Device Manager's error codes, and the display's watchdog. It runs before the driver's checks, which yield to it.
void check_windows_devices(const Situation& situation, Findings& findings);
/// Whether this terminal and Visual Studio are set up to build with the toolkit.
void check_windows_build(const Situation& situation, Findings& findings);
/// A cuDNN that was copied in part, is not on `PATH`, or lacks `zlibwapi.dll`.
void check_windows_cudnn(const Situation& situation, Findings& findings);

} // namespace cudacheck
