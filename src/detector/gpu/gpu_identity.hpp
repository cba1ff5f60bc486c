#pragma once

#include "cudacheck/model/driver.hpp"
#include "cudacheck/tables/tables.hpp"

#include <string>
#include <string_view>

// One GPU is seen by the bus, by NVML, by CUDA and by nvidia-smi, and each knows a part.
namespace cudacheck {

/// "00000000:3B:00.0" as Linux writes it: "0000:3b:00.0". Empty when `text` is no PCI address.
std::string normal_bus_id(std::string_view text);

/// Adds to `gpu` what only `other`, another report of the same GPU, knows.
void merge_gpu(Gpu& gpu, const Gpu& other);

/// Fills in a missing name or capability from the tables, by the GPU's PCI id or name.
void identify_gpu(Gpu& gpu, const Tables& tables);

/// Whether nvidia-smi's table cut this name short.
bool is_cut_short(std::string_view name);

} // namespace cudacheck
