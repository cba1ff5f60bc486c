#pragma once

#include "cudacheck/core/json_field.hpp"

#include <string>
#include <string_view>
#include <vector>

// Strict readers of values that end up in commands. A field that is not present gives an empty value.
namespace cudacheck::safe_fields {

/// Letters, digits and `._+-`, led by a letter or digit: a package, file or repository name.
std::string name(const JsonField& field);
/// Names with spaces between them.
std::vector<std::string> names(const JsonField& field);
/// A name that may also hold `{placeholders}` and a package manager's `=`, `:` and `*`.
std::string pattern(const JsonField& field);
std::vector<std::string> patterns(const JsonField& field);
/// An absolute path of names, which may hold `{placeholders}`.
std::string path(const JsonField& field);
/// An `https` address without a query, which may hold `{placeholders}`.
std::string url(const JsonField& field);
/// Lower-case hex of this length.
std::string checksum(const JsonField& field, std::size_t digits);
/// Text of letters, digits and `punctuation` alone. `expected` describes it in the error.
std::string text_of(const JsonField& field, std::string_view punctuation, std::string_view expected);

// These two refuse a field that is not present.
/// A Python package's normalised name.
std::string package_name(const JsonField& field);
/// The same, perhaps with a final `*`.
std::string package_pattern(const JsonField& field);

/// Refuses a field that is missing or empty, and gives it back.
JsonField required(const JsonField& field);

} // namespace cudacheck::safe_fields
