#pragma once

#include "cudacheck/model/driver.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// What the driver makes of `CUDA_VISIBLE_DEVICES`.
struct DeviceChoice {
    enum class Fault { None, Empty, Malformed, NoSuchGpu, Repeated };
    struct Device {
        /// Its place in the list of GPUs.
        std::size_t gpu = 0;
        std::optional<std::size_t> mig_instance;
        bool operator==(const Device&) const = default;
    };

    std::vector<Device> devices;
    /// Why programs get no GPU at all. A bad entry after a good one only ends the list, and is no fault.
    Fault fault = Fault::None;
    /// The entry at fault.
    std::string entry;
    /// False when an entry may name something that `gpus` does not show, so that `devices` says nothing.
    bool certain = true;
};

/// `gpus` are in the order of the bus. Unless `device_order`, the value of `CUDA_DEVICE_ORDER`, says otherwise, the
/// driver numbers the fastest first, which is taken to be the newest.
DeviceChoice choose_devices(std::string_view value, std::string_view device_order, const Inventory<Gpu>& gpus);

} // namespace cudacheck
