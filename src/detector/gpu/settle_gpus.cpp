#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/driver_codes.hpp"
#include "cudacheck/model/visible_devices.hpp"
#include "detector/gpu/driver_probes.hpp"
#include "detector/gpu/gpu_identity.hpp"

namespace cudacheck {
namespace {

using Outcome = DriverCall::Outcome;

/// A call that hung, or failed in a way that only a running driver does. Null if there is none.
const DriverCall* sign_of_life(const Driver& driver) {
    const auto of_nvml = {nvml_code::no_permission,  nvml_code::insufficient_power, nvml_code::gpu_lost,
                          nvml_code::reset_required, nvml_code::blocked_by_system,  nvml_code::version_mismatch,
                          nvml_code::unknown};
    const auto of_cuda = {cuda_code::invalid_device, cuda_code::system_not_ready, cuda_code::driver_mismatch,
                          cuda_code::compat_unsupported};
    for (const DriverCall* call : {&driver.nvidia_smi, &driver.nvml, &driver.cuda_init}) {
        if (call->outcome == Outcome::TimedOut || has(call == &driver.cuda_init ? of_cuda : of_nvml, call->code)) {
            return call;
        }
    }
    return nullptr;
}

/// The version of a Linux driver that is installed and not loaded. Libraries alone are no driver: toolkits pull them
/// in.
Fact<Version> installed_version(const Machine& machine) {
    const Driver& driver = machine.driver;
    const Kernel& kernel = machine.kernel;
    if (kernel.modules.is_known_empty() && !kernel.dkms.is_present() && !driver.runfile_installed &&
        !any_of(driver.packages, brings_modules)) {
        return Fact<Version>::absent();
    }
    if (driver.installed_libraries.is_present() || kernel.dkms.is_present()) {
        return driver.installed_libraries.is_present() ? driver.installed_libraries : kernel.dkms;
    }
    const bool has_traces = !kernel.modules.items.empty() || driver.runfile_installed || !driver.packages.empty();
    return has_traces ? Fact<Version>::unobserved("its modules are not loaded") : Fact<Version>();
}

/// Whether every way of asking found nothing of a driver to ask.
bool nothing_to_ask(const Machine& machine) {
    const Driver& driver = machine.driver;
    const bool only_stub = driver.library.is_present() && driver.library->kind != DriverLibrary::Kind::Driver;
    const bool no_smi =
        driver.nvidia_smi.outcome == Outcome::NoLibrary || driver.nvidia_smi.code == nvml_code::library_not_found;
    return no_smi && driver.nvml.outcome == Outcome::NoLibrary && (driver.library.is_absent() || only_stub) &&
           !machine.kernel.module_loaded.is(true);
}

Fact<Version> silent_driver_version(const Machine& machine) {
    const Driver& driver = machine.driver;
    const DriverCall* alive = sign_of_life(driver);
    if (driver.answers() || alive != nullptr) {
        return Fact<Version>::unobserved(alive != nullptr ? alive->message : "the driver did not tell its version");
    }
    if (machine.system.owns_modules()) {
        if (auto installed = installed_version(machine); installed.is_observed() || !installed.reason().empty()) {
            return installed;
        }
    }
    if (nothing_to_ask(machine)) {
        return Fact<Version>::absent();
    }
    return Fact<Version>::unobserved(driver.nvidia_smi.outcome == Outcome::NoLibrary ? driver.nvml.message
                                                                                     : driver.nvidia_smi.message);
}

void apply_visible_devices(Machine& machine) {
    const auto value = machine.variable("CUDA_VISIBLE_DEVICES");
    if (!value) {
        return;
    }
    const DeviceChoice choice =
        choose_devices(*value, machine.variable("CUDA_DEVICE_ORDER").value_or(""), machine.gpus);
    if (!choice.certain) {
        return;
    }
    auto& gpus = machine.gpus.items;
    const bool told_by_cuda = machine.driver.cuda_init.outcome == Outcome::Succeeded;
    for (std::size_t place = 0; place < gpus.size(); ++place) {
        if (!told_by_cuda) {
            gpus[place].visible = any_of(choice.devices, [&](const auto& device) { return device.gpu == place; });
        }
        auto& instances = gpus[place].mig_instances.items;
        for (std::size_t slot = 0; slot < instances.size(); ++slot) {
            // Naming the GPU gives its first instance.
            instances[slot].visible = any_of(choice.devices, [&](const auto& device) {
                return device.gpu == place && device.mig_instance.value_or(0) == slot;
            });
        }
    }
}

/// A tool that crashed or printed nonsense is reported even when another tool answered.
void note_broken_calls(Machine& machine) {
    const auto note = [&](const std::string& name, const DriverCall& call) {
        if (call.outcome == Outcome::Crashed || (call.outcome == Outcome::Failed && !call.code)) {
            machine.failed_probes.push_back({name, call.message});
        }
    };
    note("NVML", machine.driver.nvml);
    note("nvidia-smi", machine.driver.nvidia_smi);
    note("cuInit", machine.driver.cuda_init);
}

} // namespace

Observation settle_gpus(const ProbeInput& input) {
    const bool has_mps =
        input.host.exists(input.host.variable("CUDA_MPS_PIPE_DIRECTORY").value_or("/tmp/nvidia-mps") + "/control");
    return [&tables = input.tables, has_mps](Machine& machine) {
        Driver& driver = machine.driver;
        if (const DriverCall* alive = sign_of_life(driver); alive != nullptr && machine.gpus.items.empty()) {
            machine.gpus = {.reason = alive->message};
        }
        if (!driver.version.is_present()) {
            driver.version = silent_driver_version(machine);
        }
        if (driver.version.is_absent() || machine.gpus.is_known_empty()) {
            driver.cuda = Fact<Version>::unobserved("a library with no driver running behind it runs no CUDA");
        }
        for (Gpu& gpu : machine.gpus.items) {
            identify_gpu(gpu, tables);
            if (has_mps) {
                gpu.process_count = Fact<int>::unobserved("programs share the GPU through an MPS server");
            }
        }
        apply_visible_devices(machine);
        note_broken_calls(machine);
    };
}

} // namespace cudacheck
