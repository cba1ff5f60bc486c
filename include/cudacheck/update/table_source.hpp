#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/tables/tables.hpp"

#include <string>

namespace cudacheck {

/// The embedded tables, with those in `folder` (or else `CUDACHECK_DATA_DIR`, or else the user's data folder) in
/// their place. Throws an `InputError` if a named folder holds no table, or a faulty one. What `update` stored is
/// passed over when it is damaged or superseded.
Tables load_tables(const Host& host, const std::string& folder);

} // namespace cudacheck
