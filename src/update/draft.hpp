#pragma once

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "update/table_set.hpp"

#include <map>

namespace cudacheck::update {

/// The version in a row's member. 0 where there is none.
Version version_in(const Json& row, std::string_view key);
std::string text_in(const Json& row, std::string_view key);

/// One table's document while rows are added to it.
class DraftTable {
public:
    explicit DraftTable(Json document) : original_(document), document_(std::move(document)) {}

    /// A list of rows, made if it is missing. Adding a row moves the others.
    JsonArray& rows(std::string_view list);
    /// The first row whose `key` is this version.
    Json* find(std::string_view list, std::string_view key, const Version& version);
    /// After the last row whose `key` is no higher, and with `url` as its source.
    void add(std::string_view list, std::string_view key, JsonObject row, const std::string& url);
    /// Changes a field of a row, and adds `url` to the row's sources.
    void amend(Json& row, std::string_view key, Json value, const std::string& url);

    Json& document() { return document_; }
    bool is_changed() const { return !(document_ == original_); }

private:
    std::string source_key(const std::string& url);

    Json original_;
    Json document_;
};

/// Valid tables, to which `update` adds. Rows that are there already are better known, and stay.
class Draft {
public:
    explicit Draft(const Tables& tables) : tables_(tables) {}

    DraftTable& table(std::string_view file);
    /// The changed tables, dated `today`.
    Tables::Files changed_files(Date today);

    std::vector<std::string> changes;
    std::vector<std::string> unchecked;
    std::vector<std::string> notes;

private:
    const Tables& tables_;
    std::map<std::string, DraftTable, std::less<>> opened_;
};

} // namespace cudacheck::update
