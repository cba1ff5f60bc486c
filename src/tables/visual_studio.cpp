#include "cudacheck/tables/visual_studio.hpp"

#include "cudacheck/core/lists.hpp"
#include "tables/fields/fields.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {
namespace {

std::string required_name(const JsonField& field) { return safe_fields::name(safe_fields::required(field)); }

VisualStudioRelease read_studio_release(const JsonField& row) {
    return {row["year"].small_integer(), row["major"].small_integer(), required_name(row["folder"]),
            required_name(row["winget"])};
}

MsvcToolset read_toolset(const JsonField& row) {
    return {row["toolset"].version(), row["studio"].version(), required_name(row["component"]),
            row["offered_in"].list(&JsonField::small_integer), row["default"].flag()};
}

} // namespace

VisualStudioTable VisualStudioTable::parse(const JsonField& root) {
    VisualStudioTable table{table_fields::ascending(root["releases"], read_studio_release, &VisualStudioRelease::major),
                            table_fields::ascending(root["toolsets"], read_toolset, &MsvcToolset::toolset)};
    for (const JsonField& row : root["toolsets"].items()) {
        if (table.release(row["studio"].version().major()) == nullptr) {
            row["studio"].fail("expected a version of one of the releases");
        }
    }
    return table;
}

const VisualStudioRelease* VisualStudioTable::release(int major) const {
    return find_first(releases, [&](const VisualStudioRelease& row) { return row.major == major; });
}

} // namespace cudacheck
