#pragma once

#include "cudacheck/model/system.hpp"
#include "cudacheck/tables/tables.hpp"

#include <vector>

// What the methods that need no root can install. Lists are oldest first.
namespace cudacheck {

std::vector<Version> archive_toolkits(const System& system, const Tables& tables);
std::vector<Version> conda_toolkits(const System& system, const Tables& tables);

// The cuDNN releases with a build for the major version of `cuda`.
std::vector<Version> archive_cudnns(const System& system, const Version& cuda, const Tables& tables);
std::vector<Version> conda_cudnns(const System& system, const Version& cuda, const Tables& tables);

} // namespace cudacheck
