#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/tables/tables.hpp"

namespace cudacheck {

/// The host and the tables, which every command's code is given.
struct Context {
    const Host& host;
    const Tables& tables;
};

} // namespace cudacheck
