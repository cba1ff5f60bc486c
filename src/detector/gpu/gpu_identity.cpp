#include "detector/gpu/gpu_identity.hpp"

#include "cudacheck/tables/gpus.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cudacheck {
namespace {

void fill(std::string& value, const std::string& other) {
    if (value.empty()) {
        value = other;
    }
}

template <typename T>
void fill(std::optional<T>& value, const std::optional<T>& other) {
    if (!value) {
        value = other;
    }
}

template <typename T>
void fill(Fact<T>& value, const Fact<T>& other) {
    if (!value.is_observed()) {
        value = other;
    }
}

} // namespace

std::string normal_bus_id(std::string_view text) {
    const auto parts = split(trim(text), ':');
    if (parts.size() != 3) {
        return "";
    }
    const auto domain = parse_integer(parts[0], 16);
    const auto bus = parse_integer(parts[1], 16);
    const auto device = parse_integer(before(parts[2], "."), 16);
    const auto function = parse_integer(after(parts[2], ".").value_or(""), 16);
    if (!domain || !bus || !device || !function || parts[0].size() < 4 || contains(text, "-")) {
        return "";
    }
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", *domain, *bus, *device, *function);
}

bool is_cut_short(std::string_view name) { return name.ends_with("..."); }

void identify_gpu(Gpu& gpu, const Tables& tables) {
    if (gpu.capability && !gpu.name.empty()) {
        return;
    }
    const auto& table = tables.get<GpuModelTable>();
    const auto take = [&](const GpuModel* model) {
        if (model != nullptr) {
            fill(gpu.name, model->name);
            if (model->capabilities.size() == 1) {
                fill(gpu.capability, std::optional(model->capabilities.front()));
            }
        }
    };
    if (gpu.pci_device_id) {
        take(table.by_pci_id(*gpu.pci_device_id));
        if (const PciRange* range = table.range_of(*gpu.pci_device_id)) {
            fill(gpu.capability, range->capability);
            fill(gpu.name, range->chip.empty() ? "" : range->chip + " GPU");
        }
    }
    if (!gpu.capability && !gpu.name.empty()) {
        const auto model = table.by_name(gpu.name);
        take(model ? &*model : nullptr);
    }
}

void merge_gpu(Gpu& gpu, const Gpu& other) {
    if (is_cut_short(gpu.name) && !other.name.empty() && !is_cut_short(other.name)) {
        gpu.name = other.name;
    }
    fill(gpu.name, other.name);
    fill(gpu.capability, other.capability);
    fill(gpu.memory_mib, other.memory_mib);
    fill(gpu.free_memory_mib, other.free_memory_mib);
    fill(gpu.uuid, other.uuid);
    fill(gpu.bus_id, other.bus_id);
    fill(gpu.pci_device_id, other.pci_device_id);
    fill(gpu.bound_to, other.bound_to);
    fill(gpu.fault, other.fault);
    fill(gpu.mig_mode, other.mig_mode);
    fill(gpu.exclusive_mode, other.exclusive_mode);
    fill(gpu.prohibited_mode, other.prohibited_mode);
    fill(gpu.process_count, other.process_count);
    fill(gpu.drives_display, other.drives_display);
    fill(gpu.watchdog, other.watchdog);
    fill(gpu.driver_model, other.driver_model);
    gpu.listed_by_driver = gpu.listed_by_driver || other.listed_by_driver;

    auto& instances = gpu.mig_instances.items;
    instances.resize(std::max(instances.size(), other.mig_instances.items.size()));
    for (std::size_t index = 0; index < other.mig_instances.items.size(); ++index) {
        const MigInstance& instance = other.mig_instances.items[index];
        fill(instances[index].uuid, instance.uuid);
        fill(instances[index].memory_mib, instance.memory_mib);
        fill(instances[index].free_memory_mib, instance.free_memory_mib);
    }
    gpu.mig_instances.complete = gpu.mig_instances.complete || other.mig_instances.complete;
}

} // namespace cudacheck
