#pragma once

#include "cudacheck/model/loading.hpp"

#include <string>
#include <vector>

namespace cudacheck {

/// The files that a framework will get: one line for each folder and way of finding it.
std::vector<std::string> library_lines(const Loading& loading, const Framework& framework);

} // namespace cudacheck
