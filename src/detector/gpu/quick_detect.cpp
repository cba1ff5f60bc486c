#include "cudacheck/detector/gpu/quick_detect.hpp"

#include "cudacheck/core/lists.hpp"
#include "detector/gpu/driver_probes.hpp"

namespace cudacheck {
namespace {

/// Where the bus holds GPUs of one known kind, it does not matter which of them the driver would list.
bool is_settled(const Machine& machine) {
    const std::vector<Gpu>& gpus = machine.gpus.items;
    return machine.gpus.complete && machine.driver.cuda.is_present() && !gpus.empty() &&
           all_of(gpus, [&](const Gpu& gpu) { return gpu.capability && gpu.capability == gpus[0].capability; });
}

} // namespace

Machine quick_detect(const Host& host, const Tables& tables, DetectOptions options) {
    options.quick = true;
    const ProbeInput input{host, tables, options};
    std::vector<Probe> probes{
        {"system", probe_system}, {"CUDA driver library", probe_cuda_driver}, {"GPUs", settle_gpus}};
    if (!host.is_windows()) {
        probes.insert(probes.begin() + 1, {"devices", probe_devices});
        if (Machine machine = run_probes(probes, input); is_settled(machine)) {
            return machine;
        }
    }
    // Starting NVML takes longer than reading the largest library.
    probes.insert(probes.end() - 2, {"driver", probe_gpu_list});
    return run_probes(probes, input);
}

} // namespace cudacheck
