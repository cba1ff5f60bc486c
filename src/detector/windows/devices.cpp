#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/gpus.hpp"
#include "detector/gpu/gpu_identity.hpp"
#include "detector/windows/probes.hpp"

#include <fmt/core.h>

namespace cudacheck::windows {
namespace {

constexpr std::string_view devices_key = R"(HKLM\SYSTEM\CurrentControlSet\Enum\)";
constexpr std::string_view classes_key = R"(HKLM\SYSTEM\CurrentControlSet\Control\Class\)";

struct Adapter {
    Gpu gpu;
    /// Empty when its driver is not NVIDIA's.
    std::optional<Version> driver;
    int problem = 0;
};

std::optional<int> nvidia_device_id(std::string_view id) {
    const std::string lower = lowercase(id);
    const auto number = parse_integer(after(lower, R"(pci\ven_10de&dev_)").value_or("").substr(0, 4), 16);
    return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

/// From "@System32\drivers\pci.sys,#65536;PCI bus %1, device %2, function %3;(1,0,0)", whatever its language.
std::string bus_id_from(std::string_view location) {
    const auto numbers = split(before(after(location, ";(").value_or(""), ")"), ',');
    if (numbers.size() != 3 || !all_of(numbers, [](std::string_view number) { return parse_integer(number); })) {
        return "";
    }
    return normal_bus_id(fmt::format("0000:{:x}:{:x}.{:x}", *parse_integer(numbers[0]), *parse_integer(numbers[1]),
                                     *parse_integer(numbers[2])));
}

/// Empty for any other device, such as a GPU's sound and USB functions.
std::optional<Adapter> read_adapter(const ProbeInput& input, const PnpDevice& device) {
    const auto device_id = nvidia_device_id(device.id);
    if (!device_id) {
        return std::nullopt;
    }
    const auto value = [&](const std::string& key, const char* name) {
        return input.host.registry_value(key, name).value_or("");
    };
    const std::string key = std::string(devices_key) + device.id;
    const std::string kinds = value(key, "CompatibleIDs");
    if (kinds.empty() ? input.tables.get<GpuModelTable>().by_pci_id(*device_id) == nullptr
                      : !icontains(kinds, "CC_03")) {
        return std::nullopt;
    }
    Adapter adapter{.problem = device.problem};
    adapter.gpu.pci_device_id = device_id;
    adapter.gpu.bus_id = bus_id_from(value(key, "LocationInformation"));
    // Without NVIDIA's driver it is a "Microsoft Basic Display Adapter" or a "3D Video Controller".
    const std::string driver_key = std::string(classes_key) + value(key, "Driver");
    if (icontains(value(driver_key, "ProviderName"), "NVIDIA")) {
        adapter.gpu.name = printable(value(driver_key, "DriverDesc"));
        adapter.driver = nvidia_driver_version(value(driver_key, "DriverVersion"));
        constexpr std::int64_t mebibyte = std::int64_t{1} << 20U;
        if (const auto bytes = parse_integer(value(driver_key, "HardwareInformation.qwMemorySize"))) {
            adapter.gpu.memory_mib = *bytes / mebibyte;
        }
    }
    return adapter;
}

std::vector<Adapter> read_adapters(const ProbeInput& input, const std::vector<PnpDevice>& devices) {
    std::vector<Adapter> adapters;
    for (const PnpDevice& device : devices) {
        if (auto adapter = read_adapter(input, device)) {
            adapters.push_back(std::move(*adapter));
        }
    }
    return adapters;
}

/// The NVIDIA devices that the registry remembers, plugged in or not.
std::vector<PnpDevice> remembered_devices(const Host& host) {
    std::vector<PnpDevice> devices;
    for (const std::string& model : host.registry_keys(std::string(devices_key) + "PCI").value_or({})) {
        const std::string id = "PCI\\" + model;
        if (nvidia_device_id(id)) {
            for (const std::string& instance : host.registry_keys(std::string(devices_key) + id).value_or({})) {
                devices.push_back({join({id, instance}, "\\"), DeviceProblem::not_connected});
            }
        }
    }
    return devices;
}

std::vector<DeviceProblem> problems_of(std::vector<Adapter> adapters, const Tables& tables) {
    std::vector<DeviceProblem> problems;
    for (Adapter& adapter : adapters) {
        if (adapter.problem != 0) {
            identify_gpu(adapter.gpu, tables);
            problems.push_back({adapter.gpu.label(), adapter.problem, adapter.driver.has_value()});
        }
    }
    return problems;
}

} // namespace

std::optional<Version> nvidia_driver_version(std::string_view listed) {
    const auto version = Version::parse(trim(listed));
    constexpr int ten_thousand = 10'000;
    if (!version || version->size() != 4 || version->part(2) / 10 != 1 || version->part(3) >= ten_thousand) {
        return std::nullopt;
    }
    const int digits = version->part(2) % 10 * ten_thousand + version->part(3);
    return Version::parse(fmt::format("{}.{:02}", digits / 100, digits % 100));
}

Observation look_at_devices(const ProbeInput& input) {
    const auto devices = input.host.pci_devices();
    if (!devices) {
        return [reason = devices.error().message](Machine& machine) { machine.gpus.reason = reason; };
    }
    const std::vector<Adapter> adapters = read_adapters(input, *devices);
    // A laptop's eco mode takes the GPU off the bus. Beside a present GPU, a remembered one is just the old card.
    const auto problems =
        problems_of(adapters.empty() ? read_adapters(input, remembered_devices(input.host)) : adapters, input.tables);
    return [adapters, problems](Machine& machine) {
        machine.windows.device_problems = problems;
        machine.gpus.complete = true;
        for (const Adapter& adapter : adapters) {
            machine.gpus.items.push_back(adapter.gpu);
            if (adapter.driver > machine.driver.version.value()) {
                machine.driver.version = *adapter.driver;
                machine.driver.origin = Origin::Exe;
            }
        }
    };
}

} // namespace cudacheck::windows
