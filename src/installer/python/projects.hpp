#pragma once

#include "installer/python/change.hpp"

namespace cudacheck {

/// Whether the machine's environment is a project's, and `installer` is that project's tool.
bool is_project_of(PythonManager installer, const Machine& machine);

/// Makes the change through the project's own files. Where only a person may edit those, the step says which line.
Step project_step(const PackageChange& change, const InstallSite& site);

} // namespace cudacheck
