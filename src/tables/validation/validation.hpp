#pragma once

#include "cudacheck/tables/tables.hpp"

// The parts of `validate`. Each throws an `InputError` that names the file.
namespace cudacheck::validation {

/// One file has the shape of its table.
void check_shape(const Tables& tables, std::string_view file);
/// What one table says of toolkits, drivers and architectures agrees with the tables of those.
void check_references(const Tables& tables);
/// Every file has a date, and every `source` key in it is one of its `sources`.
void check_provenance(const Tables& tables);

} // namespace cudacheck::validation
