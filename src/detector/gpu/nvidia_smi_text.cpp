#include "detector/gpu/nvidia_smi_text.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/driver_codes.hpp"
#include "detector/gpu/gpu_identity.hpp"
#include "detector/gpu/nvidia_smi_forms.hpp"

#include <algorithm>
#include <array>

namespace cudacheck {
namespace {

using smi::Lines;
using smi::Reading;

/// nvidia-smi writes "N/A", "[N/A]", "[Not Supported]", "[Unknown Error]" and so on for what it does not know.
bool is_a_value(std::string_view text) {
    return !text.empty() && text != "N/A" && text != "Unknown Error" && !text.starts_with('[');
}

/// "0x233510DE": the device, then the vendor.
std::optional<int> device_id(std::string_view text) {
    constexpr std::int64_t nvidia = 0x10de;
    const auto both = parse_integer(after(text, "0x").value_or(text), 16);
    return both && (*both & 0xffff) == nvidia ? std::optional(static_cast<int>((*both >> 16) & 0xffff)) : std::nullopt;
}

/// `field` is the name that `--query-gpu` knows it by.
void set_field(Gpu& gpu, std::string_view field, std::string_view value) {
    if (!is_a_value(value)) {
        return;
    }
    if ((field == "name" || field == "gpu_name") && any_of(value, is_letter)) {
        gpu.name = printable(value);
    } else if ((field == "uuid" || field == "gpu_uuid") && value.starts_with("GPU-")) {
        gpu.uuid = printable(value);
    } else if (field == "pci.bus_id" || field == "gpu_bus_id") {
        gpu.bus_id = normal_bus_id(value);
    } else if (field == "pci.device_id") {
        gpu.pci_device_id = device_id(value);
    } else if (field == "compute_cap" && smi::cuda_number(value)) {
        gpu.capability = ComputeCapability::parse(value);
    } else if (field == "memory.total") {
        gpu.memory_mib = smi::mebibytes(value);
    } else if (field == "memory.free") {
        gpu.free_memory_mib = smi::mebibytes(value);
    } else if (field == "compute_mode") {
        smi::set_compute_mode(gpu, value);
    } else if (field == "display_active") {
        gpu.drives_display = smi::switch_state(value);
    } else if (field == "mig.mode.current") {
        gpu.mig_mode = smi::switch_state(value);
    } else if (field == "driver_model.current" && smi::is_driver_model(value)) {
        gpu.driver_model = value;
    }
}

// CSV

/// The fields that a CSV header names, without their units. Empty for any other line.
std::vector<std::string_view> csv_fields(std::string_view line) {
    std::vector<std::string_view> fields;
    bool of_gpus = false;
    for (const std::string_view cell : split(line, ',')) {
        const std::string_view field = before(trim(cell), " [");
        const auto fits = [](char c) { return is_alphanumeric(c) || c == '.' || c == '_'; };
        if (field.empty() || !all_of(field, fits)) {
            return {};
        }
        of_gpus = of_gpus || field == "driver_version" || field == "compute_cap" || field == "memory.total" ||
                  field == "pci.bus_id";
        fields.push_back(field);
    }
    return of_gpus ? fields : std::vector<std::string_view>{};
}

/// False when the line is no row of this header.
bool read_csv_row(const std::vector<std::string_view>& fields, std::string_view line, std::int64_t row,
                  Reading& reading) {
    const auto cells = split(line, ',');
    if (cells.size() != fields.size()) {
        return false;
    }
    Gpu gpu;
    std::int64_t index = row;
    std::optional<Version> driver;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const std::string_view value = trim(cells[column]);
        if (fields[column] == "index") {
            index = parse_integer(value).value_or(row);
        } else if (fields[column] == "driver_version") {
            driver = smi::driver_number(value);
        } else {
            set_field(gpu, fields[column], value);
        }
    }
    if (!driver && !gpu.capability && !gpu.memory_mib && gpu.bus_id.empty()) {
        return false;
    }
    reading.report.driver = driver ? driver : reading.report.driver;
    reading.add(index, gpu);
    return true;
}

void read_csv(const Lines& lines, Reading& reading) {
    std::vector<std::string_view> fields;
    std::int64_t row = 0;
    for (const std::string_view line : lines) {
        if (auto header = csv_fields(line); !header.empty()) {
            fields = std::move(header);
            row = 0;
        } else if (!fields.empty() && read_csv_row(fields, line, row, reading)) {
            ++row;
        } else if (!contains(line, "device handle")) {
            fields.clear();
        }
    }
}

// -L

std::string listed_uuid(std::string_view line) { return printable(before(after(line, "(UUID: ").value_or(""), ")")); }

/// "GPU 0: NVIDIA A100 (UUID: GPU-...)", then "  MIG 1g.5gb Device 0: (UUID: MIG-...)" for each instance.
void read_list(const Lines& lines, Reading& reading) {
    std::optional<std::int64_t> index;
    Gpu gpu;
    for (const std::string_view whole : lines) {
        const std::string_view line = trim(whole);
        if (line.starts_with("GPU ") && (contains(line, " (UUID: ") || contains(line, " (S/N: "))) {
            index = parse_integer(before(line.substr(4), ":"));
            gpu = {};
            set_field(gpu, "name", trim(before(before(*after(line, ":"), " (UUID: "), " (S/N: ")));
            set_field(gpu, "uuid", listed_uuid(line));
        } else if (index && line.starts_with("MIG ") && gpu.mig_instances.items.size() < 64) {
            gpu.mig_mode = true;
            gpu.mig_instances.items.push_back({listed_uuid(line)});
        } else {
            index.reset();
        }
        if (index) {
            reading.add(index, gpu);
        }
    }
}

// -q and --version

struct QueryField {
    /// The heading that it stands under, if it needs one.
    std::string_view heading;
    std::string_view label;
    std::string_view field;
};

constexpr QueryField query_fields[] = {
    {"", "Product Name", "name"},
    {"", "GPU UUID", "uuid"},
    {"", "Display Active", "display_active"},
    {"", "Compute Mode", "compute_mode"},
    {"", "PCI Device/Vendor ID", "pci.device_id"},
    {"PCI", "Device Id", "pci.device_id"},
    {"MIG Mode", "Current", "mig.mode.current"},
    {"Driver Model", "Current", "driver_model.current"},
    {"FB Memory Usage", "Total", "memory.total"},
    {"FB Memory Usage", "Free", "memory.free"},
    {"Memory Usage", "Total", "memory.total"},
    {"Memory Usage", "Free", "memory.free"},
};

/// Only a colon set off by white space is nvidia-smi's: people write "CUDA Version: 11.8" for their toolkit.
void read_versions(const Lines& lines, SmiReport& report) {
    for (const std::string_view line : lines) {
        const std::string_view padded = before(line, ":");
        const std::string_view label = trim(padded);
        const std::string_view value = after(line, ":").value_or("");
        if (padded.empty() || !is_space(padded.back())) {
            continue;
        }
        if ((iequals(label, "Driver Version") || iequals(label, "KMD Version")) && smi::driver_number(value)) {
            report.driver = smi::driver_number(value);
        } else if ((iequals(label, "CUDA Version") || iequals(label, "CUDA UMD Version")) && report.driver &&
                   !report.cuda) {
            report.cuda = smi::cuda_number(value);
        } else if (label == "NVIDIA-SMI version") {
            report.tool = Version::parse_leading(value);
        }
    }
}

/// "GPU 00000000:00:06.0", or in the oldest versions "GPU 0:" and "GPU 0:2:0".
bool opens_gpu_section(std::string_view line) {
    const auto parts = words(line);
    return parts.size() == 2 && parts[0] == "GPU" && is_digit(parts[1].front()) && contains(parts[1], ":");
}

void read_query(const Lines& lines, Reading& reading) {
    std::optional<Gpu> gpu;
    std::int64_t index = 0;
    std::string_view heading;
    const auto finish = [&] {
        if (gpu && (!gpu->name.empty() || gpu->memory_mib)) {
            reading.report.windows = reading.report.windows || !gpu->driver_model.empty();
            reading.add(index++, *gpu);
        }
    };
    for (const std::string_view line : lines) {
        if (opens_gpu_section(line)) {
            finish();
            gpu.emplace().bus_id = normal_bus_id(words(line)[1]);
        } else if (!contains(line, ":")) {
            heading = trim(line);
        } else if (gpu) {
            // The GPU's own memory follows that of its MIG instances, and so replaces it.
            for (const QueryField& known : query_fields) {
                if (known.label == trim(before(line, ":")) && (known.heading.empty() || known.heading == heading)) {
                    set_field(*gpu, known.field, trim(*after(line, ":")));
                }
            }
        }
    }
    finish();
}

// Failures

struct FailureText {
    std::string_view text;
    int code;
};

/// nvidia-smi's own messages. Any other failure is "Failed to initialize NVML: " and NVML's text for a code.
constexpr auto own_failures = std::to_array<FailureText>({
    {"communicate with the NVIDIA driver", nvml_code::driver_not_loaded},
    {"communicate with NVIDIA driver", nvml_code::driver_not_loaded},
    {"NVIDIA-SMI couldn't find", nvml_code::library_not_found},
    {"NVIDIA-SMI has failed because you", nvml_code::no_permission},
    {"No devices were found", nvml_code::not_found},
    {"No devices found", nvml_code::not_found},
});

constexpr auto nvml_failures = std::to_array<FailureText>({
    {"version mismatch", nvml_code::version_mismatch},
    {"Insufficient Permissions", nvml_code::no_permission},
    {"Driver Not Loaded", nvml_code::driver_not_loaded},
    {"blocked by the operating system", nvml_code::blocked_by_system},
    {"GPU is lost", nvml_code::gpu_lost},
    {"GPU requires reset", nvml_code::reset_required},
    {"Unknown Error", nvml_code::unknown},
});

std::optional<DriverCall> failure_in(std::string_view line) {
    const auto named = [&](const FailureText& failure) { return icontains(line, failure.text); };
    const bool from_nvml = contains(line, "Failed to initialize NVML");
    const FailureText* known = from_nvml ? find_first(nvml_failures, named) : find_first(own_failures, named);
    if (known == nullptr && !from_nvml) {
        return std::nullopt;
    }
    return DriverCall{DriverCall::Outcome::Failed, known != nullptr ? std::optional(known->code) : std::nullopt,
                      printable(trim(line))};
}

/// "Unable to determine the device handle for GPU 0000:01:00.0: GPU is lost", also with "GPU0: " or "gpu".
void read_lost_gpu(std::string_view rest, Reading& reading) {
    Gpu gpu;
    for (std::string_view word : words(rest.substr(std::min<std::size_t>(rest.size(), 3)))) {
        word.remove_suffix(word.ends_with(':') ? 1 : 0);
        if (gpu.bus_id = normal_bus_id(word); !gpu.bus_id.empty()) {
            gpu.fault = printable(trim(after(*after(rest, word), ":").value_or("")));
            gpu.fault = gpu.fault.empty() ? "Unknown Error" : gpu.fault;
            reading.add(std::nullopt, gpu);
            return;
        }
    }
}

void read_failures(const Lines& lines, Reading& reading) {
    for (const std::string_view line : lines) {
        if (const auto rest = after(line, "Unable to determine the device handle for ")) {
            read_lost_gpu(*rest, reading);
        } else if (const auto version = after(line, "NVML library version:")) {
            reading.report.library = smi::driver_number(*version);
        } else if (!reading.report.failure) {
            reading.report.failure = failure_in(line);
        }
    }
}

} // namespace

SmiReport parse_nvidia_smi(std::string_view text) {
    const Lines all = lines(text);
    Reading reading;
    // The more exact forms come first, since the first report of a fact stands.
    read_csv(all, reading);
    read_query(all, reading);
    read_list(all, reading);
    smi::read_table(all, reading);
    read_versions(all, reading.report);
    read_failures(all, reading);
    return reading.report;
}

} // namespace cudacheck
