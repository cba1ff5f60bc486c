#pragma once

#include "cudacheck/model/machine.hpp"
#include "cudacheck/model/selection.hpp"
#include "cudacheck/tables/cudnn.hpp"
#include "cudacheck/tables/frameworks.hpp"
#include "cudacheck/tables/tables.hpp"
#include "cudacheck/tables/toolkits.hpp"

#include <optional>

// The one definition of "works". The checks and the solver both decide by these functions.
namespace cudacheck {

/// Whether one thing supports a GPU, and if not, which way it misses.
enum class Support { Supported, TooOld, Dropped, Unknown };

// Driver against CUDA

/// What is known of the CUDA versions that a driver runs.
struct DriverReach {
    std::optional<Version> version;
    /// The newest CUDA that it runs natively.
    std::optional<Version> cuda;
    /// `cuda` is only a lower bound, since the driver is newer than the tables.
    bool at_least = false;
    bool windows = false;
};

enum class DriverFit { Native, MinorCompatible, TooOld, Unknown };

/// As the driver reported it, else from the tables.
DriverReach driver_reach(const Machine& machine, const Tables& tables);
DriverReach driver_reach(const Version& driver, bool windows, const Tables& tables);
/// Whether programs built with `cuda` run. A `cuda` that is a major alone is native on any driver of that major.
DriverFit driver_runs(const DriverReach& driver, const Version& cuda, const Tables& tables);
/// The oldest driver that runs a toolkit natively.
std::optional<Version> native_driver(const ToolkitSeries& series, bool windows);
/// The oldest driver that runs `cuda` at all, by minor-version compatibility where there is such a thing.
std::optional<Version> minimum_driver(const Version& cuda, bool windows, const Tables& tables);

// Code against GPU

enum class CodeFit { Native, Jit, None };

bool sass_runs_on(GpuTarget target, ComputeCapability gpu);
bool ptx_runs_on(GpuTarget target, ComputeCapability gpu);
/// `Jit` also needs a driver that runs the code's CUDA natively.
CodeFit code_fit(const GpuCode& code, ComputeCapability gpu);

// Releases against GPU

/// A Jetson's GPU, whose driver and builds come with JetPack. False for one that the tables lack.
bool is_tegra(ComputeCapability gpu, const Tables& tables);
Support driver_supports(const Version& driver, ComputeCapability gpu, const Tables& tables);
/// False only when the GPU is known not to work with these kernel modules.
bool flavour_supports(ModuleFlavour flavour, ComputeCapability gpu, const Tables& tables);
/// Whether nvcc of this version can target the GPU itself.
Support toolkit_supports(const Version& cuda, ComputeCapability gpu, const Tables& tables);
/// The same for an installed toolkit, whose own list of targets outranks the tables.
Support toolkit_supports(const Toolkit& toolkit, ComputeCapability gpu, const Tables& tables);
/// Whether some SASS that this toolkit can make runs on the GPU, as 11.3's sm_86 does on 8.9. True when not known.
bool toolkit_code_runs_on(const Version& cuda, ComputeCapability gpu, const Tables& tables);
Support cudnn_supports(const Version& cudnn, ComputeCapability gpu, const Tables& tables);

// Releases against toolkit

/// Whether this cuDNN has a build for the toolkit.
bool cudnn_serves(const CudnnRelease& release, const Version& cuda);
/// Whether a build works with this system toolkit, or for what extends PyTorch, with a torch built for it.
bool accepts_cuda(const FrameworkBuild& build, const Version& cuda);

// Toolkit against host compiler

enum class CompilerFit { Accepted, TooOld, TooNew, RefusedByStandardLibrary, Unknown };

/// An installed toolkit's own limits outrank the tables. MSVC must pass both nvcc's and its library's gate.
CompilerFit compiler_fit(const Toolkit& toolkit, CompilerKind kind, const Version& compiler, const Tables& tables);
CompilerFit compiler_fit(const Toolkit& toolkit, const Compiler& compiler, const Tables& tables);
/// False only when the toolkit is known to refuse the host compiler.
bool may_accept(const Toolkit& toolkit, const Compiler& compiler, const Tables& tables);
/// The newest glibc that a toolkit's headers compile against, if the system's is known to be newer.
std::optional<Version> exceeded_glibc_limit(const Version& cuda, const System& system, const Tables& tables);

// Frameworks

/// The tables' row for an installed stock wheel.
const FrameworkBuild* table_build(const InstalledFramework& installed, const System& system, const Tables& tables);
const FrameworkBuild* table_build(const FrameworkChoice& choice, const System& system, const Tables& tables);

/// What decides whether a framework runs, from its own files where they say it and else from the tables.
struct BuildTraits {
    std::optional<Version> cuda;
    std::optional<GpuCode> code;
    std::optional<ComputeCapability> min_capability;
    bool compiles_at_run_time = false;
    /// The cuDNN that it will load, where that is fixed.
    std::optional<Version> cudnn;
};

BuildTraits traits_of(const FrameworkBuild& build);
BuildTraits traits_of(const InstalledFramework& installed, const Machine& machine, const Tables& tables);

enum class GpuFit { Runs, RunsByJit, NoCode, PtxTooNew, CudnnDropped, Unknown };

GpuFit gpu_fit(const BuildTraits& build, ComputeCapability gpu, const DriverReach& driver, const Tables& tables);

/// The oldest cuDNN that a CUDA build runs with: what its metadata or the tables ask for, else what it was built with.
std::optional<Version> cudnn_floor(const InstalledFramework& installed, const Machine& machine, const Tables& tables);
/// A later minor release serves too, even where a package pins one exactly.
bool meets_cudnn_floor(const Version& cudnn, const Version& floor);

} // namespace cudacheck
