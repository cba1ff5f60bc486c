#include "cudacheck/detector/gpu/module_state.hpp"

#include "detector/gpu/driver_probes.hpp"
#include "detector/small_files.hpp"

namespace cudacheck {
namespace {

/// The driver's libraries start it by this path.
constexpr const char* module_loader = "/usr/bin/nvidia-modprobe";

} // namespace

bool is_in_transit(const Host& host, const std::string& module) {
    const std::string state = text_of(host, "/sys/module/" + module + "/initstate");
    return state == "coming" || state == "going";
}

Fact<bool> is_module_loaded(const Host& host, const std::string& module) {
    if (host.exists("/sys/module/" + module)) {
        return !is_in_transit(host, module);
    }
    const auto list = host.read("/proc/modules");
    if (list && contains("\n" + *list, "\n" + module + " ")) {
        return true;
    }
    const bool visible = list || !host.children("/sys/module").empty();
    return visible ? Fact<bool>(false) : Fact<bool>::unobserved("the kernel's modules cannot be seen from here");
}

Fact<bool> is_driver_module_loaded(const Host& host) {
    return host.exists("/proc/driver/nvidia/version") ? Fact<bool>(!is_in_transit(host, "nvidia"))
                                                      : is_module_loaded(host, "nvidia");
}

bool asking_would_load_module(const Host& host) {
    if (host.is_windows() || !is_driver_module_loaded(host).is(false) || is_wsl_or_jetson(host)) {
        return false;
    }
    // A sandbox may pass a driver through and show neither its module nor its card.
    return bus_shows_gpu(host) || (host.exists(module_loader) && !host.exists("/dev/nvidiactl"));
}

bool programs_can_load_module(const Host& host) {
    constexpr unsigned set_user_id = 04000;
    const auto loader = host.stat(module_loader);
    return !in_container(host) && (host.identity().is_root || (loader && (loader->mode & set_user_id) != 0));
}

} // namespace cudacheck
