#pragma once

#include "cudacheck/model/python.hpp"
#include "cudacheck/model/system.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

class Tables;

struct WheelPlatform {
    OsFamily os = OsFamily::Linux;
    CpuArch arch = CpuArch::X86_64;

    /// As the tables name it. Empty for one that they do not cover.
    static std::optional<WheelPlatform> parse(std::string_view name);
    std::string str() const;
    auto operator<=>(const WheelPlatform&) const = default;
};

/// One CUDA build of one release, for one platform. What is empty is not known, unless it says otherwise.
struct FrameworkBuild {
    /// Where its CUDA libraries and cuDNN come from once `package` is installed.
    enum class Libraries { Bundled, System, Pytorch };

    Framework framework;
    Version version;
    /// "cu126" where the makers build for each CUDA release, else "cuda12".
    std::string build;
    OsFamily os = OsFamily::Linux;
    CpuArch arch = CpuArch::X86_64;
    /// What it was built with: major.minor, or a major alone if any toolkit of it serves.
    Version cuda;
    Libraries libraries = Libraries::Bundled;
    /// For `System`, the toolkits that it runs with. For `Pytorch`, the CUDA versions of torch that it works with.
    /// Empty: any of the same major as `cuda`.
    Constraint cuda_accepted;
    /// The cuDNN that it bundles or was built with.
    std::optional<Version> cudnn;
    /// The cuDNN releases that it runs with: exact where it pins one. Empty when it needs none.
    Constraint cudnn_accepted;
    std::optional<GpuCode> code;
    /// The vendor's floor, for builds that compile their kernels at run time or whose `code` is not known.
    std::optional<ComputeCapability> min_capability;
    /// It compiles kernels for the GPU at run time (JAX, CuPy), so `code` does not limit it.
    bool compiles_at_run_time = false;
    /// The driver compiles its PTX in seconds, so it is planned for GPUs that it has only PTX for.
    bool plans_ptx = false;
    Constraint python;
    std::optional<Version> glibc_min;
    Constraint numpy;
    /// For what extends PyTorch: the torch releases that it works with.
    Constraint torch;
    /// For one that is compiled on install: the torch releases and Pythons that get a prebuilt wheel instead.
    bool compiled_on_install = false;
    std::vector<Version> prebuilt_torch;
    Constraint prebuilt_python;
    /// It compiles its kernels with a toolkit's nvcc when it runs.
    bool needs_nvcc = false;

    /// What to install, with its extras and exact version: `jax[cuda12]==0.6.2`.
    Dependency package;
    /// The releases of other distributions that go with it: torchvision, torchaudio.
    std::vector<Dependency> companions;
    /// What it requires of other frameworks: `triton==3.6.0`.
    std::vector<Dependency> pins;
    /// What must be named beside it for it to install or to use the GPU.
    std::vector<Dependency> also_install;
    /// Its own index. Empty when it is only on the default one.
    std::string index;
    /// `index` lacks its dependencies.
    bool index_is_partial = false;
    /// A plain install from the default index gives this build.
    bool is_default = false;
    /// It can be judged but not planned: where to get it is not known, or it has a known fault.
    bool unplannable = false;
    /// A limit or known fault that a plan should mention. A whole sentence.
    std::string caveat;
    /// If set, the caveat concerns only an environment that has this package or will get it.
    std::string caveat_package;
    /// Its architectures or its existence rest on inference or third-party reports.
    bool weak = false;
    /// It is conda-forge's package, and no wheel.
    bool from_conda = false;

    bool is_for(const System& system) const { return os == family_of(system) && arch == arch_of(system); }
};
constexpr auto spellings(FrameworkBuild::Libraries /*tag*/) { return spelled("bundled", "system", "pytorch"); }

struct FrameworkTable {
    /// Oldest release first, and within a release oldest CUDA first.
    std::vector<FrameworkBuild> builds;
    /// conda-forge's, in the same order.
    std::vector<FrameworkBuild> conda_builds;

    /// A `version` with no row of its own matches by leading parts. An empty `build` means the default one.
    const FrameworkBuild* find(const Version& version, std::string_view build, OsFamily os, CpuArch arch) const;
};

/// Parses only that framework's file. One that is not known has no builds.
const FrameworkTable& framework_table(const Tables& tables, const Framework& framework);

} // namespace cudacheck
