#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/model/machine.hpp"
#include "cudacheck/tables/tables.hpp"

#include <vector>

namespace cudacheck {

struct InstalledBinaries {
    Loading loading;
    /// False when the time ran out. What was not finished by then is left out.
    bool complete = true;
};

/// Works out what each framework will load, and fills in its `code` from its own library.
InstalledBinaries read_installed_binaries(const Host& host, const Tables& tables, const PythonEnvironment& python,
                                          const Inventory<Package>& packages,
                                          std::vector<InstalledFramework>& frameworks, double seconds);

} // namespace cudacheck
