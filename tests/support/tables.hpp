#pragma once

#include "cudacheck/core/version.hpp"
#include "cudacheck/model/requirement.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "cudacheck/tables/tables.hpp"

#include <ostream>
#include <string_view>

namespace cudacheck {

inline std::ostream& operator<<(std::ostream& out, const Version& version) { return out << version.str(); }

} // namespace cudacheck

namespace cudacheck::testing {

inline const Tables& embedded_tables() {
    static const Tables tables;
    return tables;
}

inline Framework framework_named(std::string_view name) { return catalog_of(embedded_tables()).named(name); }

inline FrameworkSpec spec_of(std::string_view text) {
    return FrameworkSpec::parse(text, catalog_of(embedded_tables()).frameworks);
}

inline Requirement requirement_of(std::string_view text) {
    return Requirement::parse(text, catalog_of(embedded_tables()).frameworks);
}

inline Version v(std::string_view text) { return Version::parse(text).value(); }

inline Date christmas_2026() { return Date::parse("2026-12-25").value(); }

} // namespace cudacheck::testing
