#include "cudacheck/core/lists.hpp"
#include "detector/gpu/gpu_identity.hpp"
#include "detector/gpu/nvidia_smi_forms.hpp"

#include <algorithm>
#include <map>

namespace cudacheck::smi {
namespace {

using Cells = std::vector<std::string_view>;

/// What stands between a line's bars. Text before the first, such as a log's time stamp, is left out.
Cells cells_of(std::string_view line) {
    const auto inside = after(line, "|");
    return inside ? split(*inside, '|') : Cells{};
}

void read_header(std::string_view line, SmiReport& report) {
    const auto tool = Version::parse_leading(after(line, "NVIDIA-SMI ").value_or(""));
    if (!tool) {
        return;
    }
    report.tool = tool;
    for (const char* label : {"Driver Version:", "KMD Version:"}) {
        if (const auto version = driver_number(after(line, label).value_or(""))) {
            report.driver = version;
        }
    }
    for (const char* label : {"CUDA Version:", "CUDA UMD Version:"}) {
        if (const auto version = cuda_number(after(line, label).value_or(""))) {
            report.cuda = version;
        }
    }
}

/// "14MiB / 16384MiB", after a percentage in the oldest layouts.
template <typename Device>
void read_memory(std::string_view cell, Device& device) {
    const auto left = words(before(cell, "/"));
    const auto used = left.empty() ? std::nullopt : mebibytes(left.back());
    device.memory_mib = mebibytes(after(cell, "/").value_or(""));
    if (used && device.memory_mib) {
        device.free_memory_mib = std::max<std::int64_t>(*device.memory_mib - *used, 0);
    }
}

/// The words between the GPU's number and its persistence mode or driver model.
void read_name(std::vector<std::string_view> parts, Gpu& gpu) {
    const std::string_view last = parts.back();
    if (is_driver_model(last)) {
        gpu.driver_model = last;
    }
    if (is_driver_model(last) || switch_state(last).is_present() || last == "N/A") {
        parts.pop_back();
    }
    const std::string name = join(std::vector<std::string>(parts.begin() + 1, parts.end()), " ");
    gpu.name = name == "ERR!" ? "" : printable(name);
}

/// A GPU takes two lines, and a third for MIG since R450.
bool read_gpu(const Lines& lines, std::size_t row, const Cells& cells, Reading& reading) {
    if (cells.size() < 2) {
        return false;
    }
    const auto left = words(cells[0]);
    const auto middle = words(cells[1]);
    if (left.size() < 2 || middle.empty()) {
        return false;
    }
    Gpu gpu;
    gpu.bus_id = normal_bus_id(middle.front());
    const auto index = parse_integer(before(left.front(), "."));
    // An integrated GPU has no bus address.
    const bool integrated = middle.size() == 2 && middle.front() == "N/A" && is_letter(left[1].front());
    if (!index || (gpu.bus_id.empty() && !integrated)) {
        return false;
    }
    read_name(left, gpu);
    gpu.drives_display = switch_state(middle.back());
    const auto below = [&](std::size_t step) {
        return row + step < lines.size() ? cells_of(lines[row + step]) : Cells{};
    };
    if (const Cells second = below(1); second.size() >= 3) {
        read_memory(second[1], gpu);
        set_compute_mode(gpu, second[2]);
    }
    if (const Cells third = below(2); third.size() >= 3) {
        gpu.mig_mode = switch_state(third[2]);
    }
    reading.report.windows = reading.report.windows || !gpu.driver_model.empty();
    reading.add(index, gpu);
    return true;
}

/// "|  0    1   0   0  |     11MiB / 20224MiB | ...": the GPU, two ids and the instance's number.
void read_mig_instance(const Cells& cells, Reading& reading) {
    const auto ids = cells.size() >= 2 ? words(cells[0]) : Cells{};
    Gpu* const gpu = ids.size() == 4 ? reading.find(parse_integer(ids[0])) : nullptr;
    const auto number = gpu != nullptr ? parse_integer(ids[3]) : std::nullopt;
    if (!number || *number < 0) {
        return;
    }
    // `-L` may have named the instance already.
    auto& instances = gpu->mig_instances.items;
    const auto slot = static_cast<std::size_t>(*number);
    if (slot <= instances.size()) {
        read_memory(cells[1], slot < instances.size() ? instances[slot] : instances.emplace_back());
    }
}

/// The number of the GPU that a row of the process list computes on.
std::optional<std::int64_t> computing_on(const Cells& cells) {
    const auto parts = cells.empty() ? Cells{} : words(cells[0]);
    const bool computes = has(parts, "C") || has(parts, "C+G") || has(parts, "M+C");
    return computes ? parse_integer(parts[0]) : std::nullopt;
}

} // namespace

void read_table(const Lines& lines, Reading& reading) {
    enum class Part { Gpus, Mig, Processes };
    Part part = Part::Gpus;
    std::map<std::int64_t, int> processes;
    for (std::size_t row = 0; row < lines.size(); ++row) {
        const std::string_view line = lines[row];
        read_header(line, reading.report);
        const Cells cells = cells_of(line);
        if (cells.empty()) {
            continue;
        }
        if (contains(line, "TCC/WDDM") || contains(line, "Driver-Model")) {
            reading.report.windows = true;
        } else if (read_gpu(lines, row, cells, reading)) {
            part = Part::Gpus;
        } else if (contains(line, "MIG devices:")) {
            part = Part::Mig;
        } else if (contains(line, "Processes:")) {
            part = Part::Processes;
            processes.clear();
        } else if (part == Part::Mig) {
            read_mig_instance(cells, reading);
        } else if (const auto index = part == Part::Processes ? computing_on(cells) : std::nullopt) {
            ++processes[*index];
        }
    }
    for (const auto& [index, count] : processes) {
        if (Gpu* const gpu = reading.find(index)) {
            gpu->process_count = count;
        }
    }
}

} // namespace cudacheck::smi
