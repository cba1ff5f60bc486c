#pragma once

#include "cudacheck/core/date.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/model/gpu_code.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

// Readers that several tables share. A field that is not present gives an empty value.
namespace cudacheck::table_fields {

std::optional<int> number(const JsonField& field);
std::optional<Version> version(const JsonField& field);
std::optional<Date> date(const JsonField& field);
Constraint constraint(const JsonField& field);
/// Refuses a field that is not present.
ComputeCapability capability(const JsonField& field);
/// "75 80 90a"
std::vector<GpuTarget> targets(const JsonField& field);

/// The `updated` that every file must have.
Date date_of_file(const JsonField& root);

/// Refuses a list that is empty, or whose rows' `version` members do not rise.
void require_ascending_versions(const JsonField& rows);

/// The rows of a list that must not be empty and must rise by `key`.
template <typename Read, typename Key>
auto ascending(const JsonField& field, Read read, Key key) {
    auto rows = field.list(read);
    if (rows.empty()) {
        field.fail("expected at least one row");
    }
    for (std::size_t index = 1; index < rows.size(); ++index) {
        if (std::invoke(key, rows[index]) <= std::invoke(key, rows[index - 1])) {
            field.items()[index].fail("rows must be unique and oldest first");
        }
    }
    return rows;
}

template <typename Row, typename Value, typename Key>
const Row* row_with(const std::vector<Row>& rows, const Value& value, Key key) {
    const auto row = std::ranges::find(rows, value, key);
    return row == rows.end() ? nullptr : &*row;
}

} // namespace cudacheck::table_fields
