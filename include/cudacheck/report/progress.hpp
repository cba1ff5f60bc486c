#pragma once

#include "cudacheck/download/fetch.hpp"

#include <string>

namespace cudacheck {

/// Nothing more will be told of this file.
bool is_finished(const FetchProgress& progress);
/// "[1/3] cuda.run: 1.2 GiB of 4.0 GiB, 35 MiB/s, 1:22 left"
std::string progress_line(const FetchProgress& progress);
/// The same with a bar, in exactly `width` columns.
std::string progress_bar(const FetchProgress& progress, int width);

} // namespace cudacheck
