#include "cudacheck/core/lists.hpp"
#include "cudacheck/matrix/rules/rules.hpp"

namespace cudacheck {
namespace {

/// Before CUDA 13.2, code for a desktop GPU does not run on a Tegra of the same major version.
CodeFit tegra_aware_fit(const BuildTraits& build, ComputeCapability gpu, const Tables& tables) {
    GpuCode code = *build.code;
    if (is_tegra(gpu, tables) && build.cuda && *build.cuda < Version{13, 2}) {
        std::erase_if(code.sass, [&](const GpuTarget& target) { return target.capability != gpu; });
    }
    return code_fit(code, gpu);
}

GpuFit kernel_fit(const BuildTraits& build, ComputeCapability gpu, const DriverReach& driver, const Tables& tables) {
    if (build.code && !build.compiles_at_run_time) {
        const CodeFit fit = tegra_aware_fit(build, gpu, tables);
        if (fit != CodeFit::Jit) {
            return fit == CodeFit::Native ? GpuFit::Runs : GpuFit::NoCode;
        }
        const bool ptx_too_new = build.cuda && driver_runs(driver, *build.cuda, tables) == DriverFit::MinorCompatible;
        return ptx_too_new ? GpuFit::PtxTooNew : GpuFit::RunsByJit;
    }
    if ((build.min_capability && gpu < *build.min_capability) ||
        (build.cuda && toolkit_supports(*build.cuda, gpu, tables) == Support::Dropped)) {
        return GpuFit::NoCode;
    }
    if (!build.compiles_at_run_time || !build.cuda) {
        return GpuFit::Unknown;
    }
    // Its run-time compiler is the newest of its major version, not the one that it was built with.
    return toolkit_code_runs_on(build.cuda->prefix(1), gpu, tables) ? GpuFit::Runs : GpuFit::RunsByJit;
}

} // namespace

bool sass_runs_on(GpuTarget target, ComputeCapability gpu) {
    if (target.reach == GpuTarget::Reach::Exact) {
        return target.capability == gpu;
    }
    return target.capability.major == gpu.major && target.capability <= gpu;
}

bool ptx_runs_on(GpuTarget target, ComputeCapability gpu) {
    return target.reach == GpuTarget::Reach::Plain ? target.capability <= gpu : sass_runs_on(target, gpu);
}

CodeFit code_fit(const GpuCode& code, ComputeCapability gpu) {
    if (any_of(code.sass, [&](GpuTarget target) { return sass_runs_on(target, gpu); })) {
        return CodeFit::Native;
    }
    return any_of(code.ptx, [&](GpuTarget target) { return ptx_runs_on(target, gpu); }) ? CodeFit::Jit : CodeFit::None;
}

GpuFit gpu_fit(const BuildTraits& build, ComputeCapability gpu, const DriverReach& driver, const Tables& tables) {
    const GpuFit fit = kernel_fit(build, gpu, driver, tables);
    const bool kernels_fail = fit == GpuFit::NoCode || fit == GpuFit::PtxTooNew;
    if (!kernels_fail && build.cudnn && cudnn_supports(*build.cudnn, gpu, tables) == Support::Dropped) {
        return GpuFit::CudnnDropped;
    }
    return fit;
}

} // namespace cudacheck
