#pragma once

#include "cudacheck/core/json.hpp"
#include "cudacheck/tables/tables.hpp"
#include "cudacheck/tables/upstream.hpp"

#include <string>

namespace cudacheck::update {

/// Files that replace embedded tables.
struct TableSet {
    Tables::Files files;
    /// The date of the shipped tables that these were derived from. `update` adds only what vendors' lists state, so
    /// tables with a later base win over these even if `updated` here is later.
    Date base;
};

/// Always the embedded one.
const UpstreamTable& upstream();
/// The latest `updated` among the release tables.
Date latest_date(const Tables& tables);

/// Throws an `InputError` unless the files are valid with the embedded rest, and download from known hosts only.
void require_trustworthy(const Tables::Files& files);

/// A table's text, with one row a line.
std::string laid_out(const Json& table);

} // namespace cudacheck::update
