#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/model/fact.hpp"

#include <string>

namespace cudacheck {

/// It is being loaded or unloaded.
bool is_in_transit(const Host& host, const std::string& module);
/// One that is still starting, or is being removed, is not loaded.
Fact<bool> is_module_loaded(const Host& host, const std::string& module);
/// The same for the driver's main module, which also shows itself under /proc.
Fact<bool> is_driver_module_loaded(const Host& host);

/// The driver's module is down, so that `nvmlInit`, `cuInit` and nvidia-smi would each try to load it, many times.
bool asking_would_load_module(const Host& host);
/// Whether this user's CUDA programs have the right to load the module when they start.
bool programs_can_load_module(const Host& host);

} // namespace cudacheck
