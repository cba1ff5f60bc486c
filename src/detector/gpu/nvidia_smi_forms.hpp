#pragma once

#include "detector/gpu/nvidia_smi_text.hpp"

#include <cstdint>

// The readers of nvidia-smi's several forms of output, and what they share.
namespace cudacheck::smi {

using Lines = std::vector<std::string_view>;

/// The report while it is being parsed.
class Reading {
public:
    SmiReport report;

    /// Joins `gpu` to an earlier report of it, or adds it. `index` is nvidia-smi's number for it.
    void add(std::optional<std::int64_t> index, const Gpu& gpu);
    /// The latest GPU of that number.
    Gpu* find(std::optional<std::int64_t> index);

private:
    std::vector<std::optional<std::int64_t>> indexes_;
};

void read_table(const Lines& lines, Reading& reading);

/// "81920MiB", "5375 MB" or "81920".
std::optional<std::int64_t> mebibytes(std::string_view text);
/// The version that `text` starts with, if it has the shape of a driver's.
std::optional<Version> driver_number(std::string_view text);
/// The version that `text` starts with, if it has the shape of CUDA's.
std::optional<Version> cuda_number(std::string_view text);
/// "Enabled", "On", "Disabled" or "Off".
Fact<bool> switch_state(std::string_view text);
bool is_driver_model(std::string_view text);
/// From text that ends in "Default", "E. Process", "Exclusive_Thread", "Prohibited" and the like.
void set_compute_mode(Gpu& gpu, std::string_view text);

} // namespace cudacheck::smi
