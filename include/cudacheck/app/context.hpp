#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/tables/tables.hpp"

namespace cudacheck {

/// What every use case works with.
struct Context {
    const Host& host;
    const Tables& tables;
};

} // namespace cudacheck
