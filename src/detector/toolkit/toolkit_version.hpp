#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/model/toolchain.hpp"

namespace cudacheck {

/// The version in a toolkit's files, for one whose nvcc did not tell it: its package's record, its version file, or
/// its `cuda.h`. `runtime` is as much as the names of its libraries tell.
std::optional<Version> version_in_files(const Host& host, const Toolkit& toolkit,
                                        const std::optional<Version>& runtime);

} // namespace cudacheck
