#pragma once

#include "cudacheck/model/machine.hpp"
#include "cudacheck/model/selection.hpp"
#include "cudacheck/tables/tables.hpp"

#include <vector>

namespace cudacheck {

/// What an installed driver needs to work again, mildest first. Empty if it works or nothing is known.
std::vector<DriverRepair> driver_repairs(const Machine& machine, const Tables& tables);

/// The machine once a driver has been installed or repaired: what the kernel and the driver's calls showed of a
/// fault is gone. The driver's version and flavour are left to the caller.
Machine with_working_driver(Machine machine);

} // namespace cudacheck
