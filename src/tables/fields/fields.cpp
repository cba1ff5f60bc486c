#include "tables/fields/fields.hpp"

#include "cudacheck/core/text.hpp"

namespace cudacheck::table_fields {

std::optional<int> number(const JsonField& field) { return field.optional(&JsonField::small_integer); }

std::optional<Version> version(const JsonField& field) { return field.optional(&JsonField::version); }

std::optional<Date> date(const JsonField& field) {
    if (!field.present()) {
        return std::nullopt;
    }
    const auto day = Date::parse(field.string());
    if (!day) {
        field.fail("expected a date such as 2026-12-25 or 2026-12");
    }
    return day;
}

Constraint constraint(const JsonField& field) { return field.present() ? field.constraint() : Constraint(); }

ComputeCapability capability(const JsonField& field) {
    const auto value = ComputeCapability::parse(field.string());
    if (!value) {
        field.fail("'" + printable(field.string().substr(0, 60)) + "' is not a compute capability");
    }
    return *value;
}

std::vector<GpuTarget> targets(const JsonField& field) {
    std::vector<GpuTarget> result;
    const std::string text = field.text();
    for (const std::string_view word : words(text)) {
        const auto target = GpuTarget::parse(word);
        if (!target) {
            field.fail("expected GPU targets such as \"75 80 90a\"");
        }
        result.push_back(*target);
    }
    return result;
}

Date date_of_file(const JsonField& root) {
    const auto day = date(root["updated"]);
    if (!day) {
        root["updated"].fail("expected a date such as 2026-12-25");
    }
    return *day;
}

void require_ascending_versions(const JsonField& rows) {
    ascending(rows, [](const JsonField& row) { return row["version"].version(); }, std::identity());
}

} // namespace cudacheck::table_fields
