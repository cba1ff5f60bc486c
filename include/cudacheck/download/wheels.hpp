#pragma once

#include "cudacheck/download/fetch.hpp"
#include "cudacheck/installer/wheels.hpp"

namespace cudacheck {

/// Has a pip of this machine fetch the wheels that suit the site, and gives their paths relative to `folder`.
Result<std::vector<std::string>> fetch_wheels(const Host& host, WritableHost& disk, const WheelSet& wheels,
                                              const InstallSite& site, const std::string& folder,
                                              const FetchOptions& options);

/// Whether `fetch_wheels` finished in `folder`, for these requirements and such a machine, and every file is still
/// there at its size.
bool holds_wheels(const Host& host, const WheelSet& wheels, const Machine& target, const std::string& folder);

} // namespace cudacheck
