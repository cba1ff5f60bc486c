#include "cudacheck/detector/detect.hpp"

#include "cudacheck/tables/drivers.hpp"
#include "cudacheck/tables/gpus.hpp"
#include "cudacheck/tables/systems.hpp"
#include "cudacheck/tables/toolkits.hpp"
#include "detector/gpu/driver_probes.hpp"
#include "detector/probes.hpp"
#include "detector/settings/settings.hpp"
#include "detector/software_probes.hpp"
#include "detector/windows/probes.hpp"

namespace cudacheck {

namespace {

/// Parses the tables that nearly every check needs while the driver is still answering.
Observation prepare_tables(const ProbeInput& input) {
    input.tables.get<ToolkitTable>();
    input.tables.get<DriverTable>();
    input.tables.get<ArchitectureTable>();
    input.tables.get<SystemTable>();
    return {};
}

} // namespace

Machine detect(const Host& host, const Tables& tables, const DetectOptions& options) {
    std::vector<Probe> probes;
    probes.push_back({"system", probe_system});
    probes.push_back({"settings", probe_settings});
    if (host.is_windows()) {
        probes.push_back({"Windows", windows::look_at_system});
        probes.push_back({"Device Manager", windows::look_at_devices});
        probes.push_back({"Visual Studio", windows::look_at_visual_studio});
    } else {
        probes.push_back({"programs on PATH", probe_login});
        probes.push_back({"devices", probe_devices});
        probes.push_back({"kernel", probe_kernel});
        probes.push_back({"kernel log", probe_kernel_log});
        probes.push_back({"driver packages", probe_driver_install});
        probes.push_back({"apt sources", probe_apt_sources});
    }
    probes.push_back({.name = "driver", .look = probe_gpu_list, .is_slow = true});
    probes.push_back({.name = "CUDA driver library", .look = probe_cuda_driver, .is_slow = true});
    if (!host.is_windows()) {
        probes.push_back({"shared memory", probe_interconnect});
    }
    probes.push_back({"GPUs", settle_gpus});
    probes.push_back({"toolkits", probe_toolkits});
    probes.push_back({"host compiler", probe_compilers});
    probes.push_back({"search paths", probe_search_paths});
    probes.push_back({"cuDNN", probe_cudnn});
    if (!host.is_windows()) {
        probes.push_back({"environment modules", probe_environment_modules});
    }
    if (!options.program.empty()) {
        probes.push_back({"program", probe_program});
    } else if (!options.without_python) {
        probes.push_back({.name = "Python environment", .look = probe_python, .is_slow = true});
    }
    probes.push_back({"tables", prepare_tables});
    return run_probes(probes, {host, tables, options});
}

} // namespace cudacheck
