#pragma once

#include "cudacheck/matrix/rules/rules.hpp"
#include "cudacheck/model/request.hpp"
#include "cudacheck/tables/drivers.hpp"
#include "cudacheck/tables/gpus.hpp"
#include "cudacheck/tables/toolkits.hpp"

#include <optional>
#include <vector>

// What one GPU, driver, toolkit or framework supports, with no machine in view. Pointers lead into the tables.
namespace cudacheck {

struct Platform {
    OsFamily os = OsFamily::Linux;
    CpuArch arch = CpuArch::X86_64;
};

/// How a build suits what was asked about, best first.
enum class Suits { Fully, MinorCompatible, OtherMinor, Unconfirmed, Jit, Not };
constexpr auto spellings(Suits /*tag*/) {
    return spelled("full", "minor-version-compatibility", "other-cuda-minor", "unconfirmed", "jit", "none");
}

struct SuitedBuild {
    const FrameworkBuild* build = nullptr;
    Suits suits = Suits::Fully;
};

/// The builds of the newest release that suits and can be installed. None if there is no such release.
struct NewestRelease {
    Framework framework;
    std::vector<SuitedBuild> builds;
};

using Architectures = std::vector<const Architecture*>;

struct Catalogue {
    Architectures architectures;
    const ToolkitSeries* newest_toolkit = nullptr;
    const DriverBranch* newest_branch = nullptr;
    Version newest_cudnn;
    std::vector<NewestRelease> frameworks;
};

struct GpuSupport {
    std::string name;
    ComputeCapability capability;
    /// Null for a GPU newer than the tables.
    const Architecture* architecture = nullptr;
    std::vector<NewestRelease> frameworks;
};

struct DriverSupport {
    DriverReach reach;
    /// Null for a driver outside the tables.
    const DriverBranch* branch = nullptr;
    /// The newest toolkit that it runs only by minor-version compatibility.
    std::optional<Version> minor_compatible_cuda;
    /// The toolkits of a later major whose `cuda-compat` package works on it.
    std::vector<Version> forward_compatible_cuda;
    Architectures architectures;
    std::vector<NewestRelease> frameworks;
};

struct ToolkitSupport {
    const ToolkitSeries* series = nullptr;
    /// The oldest drivers that run it natively, and that run it at all.
    std::optional<Version> native_driver;
    std::optional<Version> minimum_driver;
    Architectures architectures;
    /// The releases that have a build for it, oldest first.
    std::vector<Version> cudnn;
    std::vector<NewestRelease> frameworks;
};

struct BuildSupport {
    const FrameworkBuild* build = nullptr;
    std::optional<Version> minimum_driver;
    /// Those that it runs on without JIT, as far as is known.
    Architectures architectures;
};

struct FrameworkSupport {
    FrameworkSpec spec;
    /// Newest release first.
    std::vector<BuildSupport> builds;
};

Catalogue catalogue(Platform platform, const Tables& tables);
GpuSupport support_of_gpu(const std::string& name, ComputeCapability gpu, Platform platform, const Tables& tables);
DriverSupport support_of_driver(const Version& driver, Platform platform, const Tables& tables);
ToolkitSupport support_of_toolkit(const ToolkitSeries& series, Platform platform, const Tables& tables);
FrameworkSupport support_of_framework(const FrameworkSpec& spec, Platform platform, const Tables& tables);

} // namespace cudacheck
