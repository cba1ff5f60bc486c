#pragma once

#include "cudacheck/matrix/rules/support.hpp"

#include <optional>
#include <string>

// The short phrases of the `matrix` report.
namespace cudacheck::matrix_words {

/// "8.0 to 12.9", "from 11.8", "up to 6.5", or `neither`. An empty end is open.
std::string span(const std::string& first, const std::string& last, const std::string& neither = "not known");
std::string toolkits_of(const Architecture& architecture);
std::string drivers_of(const Architecture& architecture);
std::string cudnns_of(const Architecture& architecture);
/// "5.0 to 9.0"
std::string capability_span(const Architectures& architectures);
/// "Maxwell (5.0, 5.2), Pascal (6.0, 6.1)"
std::string generations(const Architectures& architectures);
/// ">=3.10,<=3.14" is "3.10 to 3.14".
std::string range_of(const Constraint& constraint);
/// "GCC 6 to 13, Clang 7 to 18"
std::string compilers_of(const CompilerLimits& limits, OsFamily os);
std::string text_of(const std::optional<Version>& version, const std::string& otherwise = "");

} // namespace cudacheck::matrix_words
