#pragma once

#include "cudacheck/host/host.hpp"
#include "update/table_set.hpp"

// Updated tables are one file, so that they are swapped at once: a line of JSON, then the tables' texts.
namespace cudacheck::update {

constexpr std::string_view store_name = "updated-tables";

std::string encode_store(const TableSet& set);
/// The error, for a store that is damaged or superseded, is a clause for the user.
Result<TableSet> decode_store(std::string_view text);

/// Where the tables in use come from.
struct TableHome {
    /// Empty when the user has no data folder.
    std::string folder;
    /// The folder was named, and is not the user's own.
    bool is_named = false;
    /// The tables of a named folder that are files of their own. With any of them, a store is not read.
    Tables::Files loose_files;

    std::string store_path() const;
};

/// `named`, else `CUDACHECK_DATA_DIR`, else the user's data folder. It reads no file.
TableHome locate_tables(const Host& host, const std::string& named);
/// The same, with the loose files. Throws an `InputError` if one cannot be read.
TableHome open_tables(const Host& host, const std::string& named);
/// A missing store is `not_found`.
Result<TableSet> read_store(const Host& host, const TableHome& home);

} // namespace cudacheck::update
