#include "cudacheck/model/visible_devices.hpp"

#include "cudacheck/core/lists.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

// These rules were measured on driver 580.178.04.
namespace cudacheck {
namespace {

using Device = DeviceChoice::Device;
using Why = DeviceChoice::Fault;

/// What one entry names: a device, a fault, or neither when that cannot be told.
struct Match {
    std::optional<Device> device;
    Why fault = Why::None;
};

bool is_uuid(std::string_view entry) { return entry.starts_with("GPU-") || entry.starts_with("MIG-"); }

/// Letter case, dashes and whatever follows the last digit do not matter.
std::string uuid_digits(std::string_view uuid) {
    constexpr std::size_t whole = 32;
    std::string digits;
    for (const char c : lowercase(after(uuid, "-").value_or(""))) {
        if (c != '-' && digits.size() < whole) {
            digits += c;
        }
    }
    return digits;
}

/// As `strtoul` reads it into 32 bits: spaces, a sign, digits, and then anything.
std::optional<std::uint32_t> leading_index(std::string_view entry) {
    entry = trim(entry);
    const bool negative = entry.starts_with('-');
    entry.remove_prefix(negative || entry.starts_with('+') ? 1 : 0);
    if (entry.empty() || !is_digit(entry.front())) {
        return std::nullopt;
    }
    std::uint32_t index = 0;
    for (; !entry.empty() && is_digit(entry.front()); entry.remove_prefix(1)) {
        index = (index * 10) + static_cast<std::uint32_t>(entry.front() - '0');
    }
    return negative ? 0U - index : index;
}

std::vector<std::size_t> numbering(std::string_view device_order, const std::vector<Gpu>& gpus) {
    std::vector<std::size_t> places(gpus.size());
    std::iota(places.begin(), places.end(), std::size_t{0});
    if (device_order != "PCI_BUS_ID") {
        std::stable_sort(places.begin(), places.end(), [&](std::size_t left, std::size_t right) {
            return gpus[left].capability > gpus[right].capability;
        });
    }
    return places;
}

Match match_index(std::string_view entry, const std::vector<std::size_t>& places, bool complete) {
    const auto index = leading_index(entry);
    if (!index) {
        return {.fault = Why::Malformed};
    }
    if (*index < places.size()) {
        return {Device{places[*index]}};
    }
    return {.fault = complete || trim(entry).starts_with('-') ? Why::NoSuchGpu : Why::None};
}

Match match_uuid(std::string_view entry, const Inventory<Gpu>& gpus) {
    // Before R470 an instance was "MIG-GPU-<its GPU's UUID>/<id>/<id>".
    const bool old_mig_form = entry.starts_with("MIG-GPU-");
    const std::string digits = uuid_digits(old_mig_form ? before(entry.substr(4), "/") : entry);
    if (!is_uuid(entry) || digits.empty()) {
        return {.fault = Why::Malformed};
    }
    std::vector<Device> found;
    bool all_known = gpus.complete;
    for (std::size_t place = 0; place < gpus.items.size(); ++place) {
        const Gpu& gpu = gpus.items[place];
        if (uuid_digits(gpu.uuid).starts_with(digits) && !(old_mig_form && gpu.mig_mode.is(false))) {
            found.push_back({place});
        }
        for (std::size_t slot = 0; slot < gpu.mig_instances.items.size(); ++slot) {
            const std::string& uuid = gpu.mig_instances.items[slot].uuid;
            all_known = all_known && !uuid.empty();
            if (uuid == entry || (!old_mig_form && uuid_digits(uuid).starts_with(digits))) {
                found.push_back({place, slot});
            }
        }
        all_known = all_known && !gpu.uuid.empty() && (!gpu.mig_mode.is(true) || gpu.mig_instances.complete);
    }
    if (found.size() == 1 || (old_mig_form && !found.empty())) {
        return {found.back()};
    }
    return {.fault = all_known ? Why::NoSuchGpu : Why::None};
}

} // namespace

DeviceChoice choose_devices(std::string_view value, std::string_view device_order, const Inventory<Gpu>& gpus) {
    if (trim(value).empty()) {
        return {.fault = Why::Empty};
    }
    // The first entry decides whether all are read as numbers or as UUIDs.
    const bool by_uuid = is_uuid(value);
    const auto places = numbering(device_order, gpus.items);
    DeviceChoice choice;
    for (const std::string_view entry : split(value, ',')) {
        const Match match = by_uuid ? match_uuid(entry, gpus) : match_index(entry, places, gpus.complete);
        if (!match.device) {
            choice.certain = match.fault != Why::None;
            return choice.devices.empty() && choice.certain ? DeviceChoice{{}, match.fault, std::string(entry)}
                                                            : choice;
        }
        if (has(choice.devices, *match.device) && !entry.starts_with("MIG-GPU-")) {
            return {{}, Why::Repeated, std::string(trim(entry))};
        }
        choice.devices.push_back(*match.device);
    }
    return choice;
}

} // namespace cudacheck
