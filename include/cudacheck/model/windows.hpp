#pragma once

#include "cudacheck/core/version.hpp"
#include "cudacheck/model/fact.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// One installation of Visual Studio or of its Build Tools. Its compilers are in `Machine::compilers`.
struct VisualStudio {
    /// For people: "Visual Studio Community 2022".
    std::string name;
    /// 17.5.33530.505
    Version version;
    std::string path;
    bool is_build_tools = false;
    /// The MSVC toolset that its prompts and projects use unless told otherwise. Empty without the C++ workload.
    std::optional<Version> default_toolset;
    /// The folder from which MSBuild takes CUDA's build rules. Empty without MSBuild's C++ support.
    std::string build_customizations;
    /// The major.minor of each toolkit whose build rules are in that folder.
    Inventory<Version> cuda_integrations;

    /// Where MSBuild's C++ support is, if it is installed.
    std::string msbuild_targets() const;
};

/// An NVIDIA GPU of which Device Manager shows an error code.
struct DeviceProblem {
    static constexpr int needs_restart = 14;
    static constexpr int disabled = 22;
    static constexpr int not_connected = 45;

    /// For people.
    std::string gpu;
    int code = 0;
    bool has_nvidia_driver = false;
};

/// What only Windows has. On other systems nothing of it is observed.
struct WindowsFacts {
    /// Newest first.
    Inventory<VisualStudio> studios;
    /// The folders on the `PATH` that the registry gives a new terminal.
    Inventory<std::string> stored_path;
    /// The `CUDA_PATH` that the registry gives a new terminal.
    Fact<std::string> stored_cuda_path;
    /// How long the display's watchdog lets a kernel run. Absent when it is turned off.
    Fact<int> watchdog_seconds;
    /// The 64-bit `zlibwapi.dll` that programs would load.
    Fact<std::string> zlibwapi;
    std::vector<DeviceProblem> device_problems;

    /// The one that holds this file, or null.
    const VisualStudio* studio_of(std::string_view file) const;
    bool stored_path_has(std::string_view folder) const;
};

} // namespace cudacheck
