#pragma once

#include "cudacheck/model/driver.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace cudacheck {

/// What nvidia-smi printed. What it did not print is empty.
struct SmiReport {
    /// The tool's own version. Under WSL it is a Linux number beside a Windows driver's.
    std::optional<Version> tool;
    std::optional<Version> driver;
    std::optional<Version> cuda;
    /// The version of the NVML library, which a version mismatch names.
    std::optional<Version> library;
    /// A name that the table cut short keeps its "...". Only CSV gives a capability.
    std::vector<Gpu> gpus;
    /// The table's column of TCC and WDDM was seen.
    bool windows = false;
    /// `Failed`, with an nvmlReturn_t where the message names one.
    std::optional<DriverCall> failure;
};

/// Reads the table in any of its layouts, `-q`, `-L`, `--version`, CSV with its header, and failure messages,
/// wherever they stand in `text`. A GPU that is shown several times is reported once.
SmiReport parse_nvidia_smi(std::string_view text);

} // namespace cudacheck
