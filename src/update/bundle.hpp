#pragma once

#include "update/table_set.hpp"

#include <vector>

// A bundle is one JSON object: `format`, `base` and `tables` (file name to table). Every later release reads it.
namespace cudacheck::update {

/// With every release table.
std::string encode_bundle(const TableSet& set);

/// Takes the release tables, and adds a note on any other. Throws an `InputError` for text that is no bundle.
/// The tables are not validated, since an outdated bundle need not suit this program.
TableSet decode_bundle(std::string_view text, std::vector<std::string>& notes);

} // namespace cudacheck::update
