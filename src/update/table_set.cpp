#include "update/table_set.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"

namespace cudacheck::update {
namespace {

void require_known_addresses(const JsonField& field) {
    if (!field.present()) {
        return;
    }
    if (const auto* text = field.json().get_ptr<const std::string*>()) {
        if (contains(*text, "://") && !upstream().is_known_address(*text)) {
            field.fail("not on a known download host");
        }
    } else if (field.json().is_array()) {
        for (const JsonField& item : field.items()) {
            require_known_addresses(item);
        }
    } else if (field.json().is_object()) {
        for (const auto& [key, member] : field.members()) {
            // Sources and caveats are for people to read.
            if (key != "sources" && key != "caveat") {
                require_known_addresses(member);
            }
        }
    }
}

std::string on_one_line(const Json& value);

std::vector<std::string> entries_of(const Json& value) {
    std::vector<std::string> entries;
    if (const auto* items = value.get_ptr<const JsonArray*>()) {
        for (const Json& item : *items) {
            entries.push_back(on_one_line(item));
        }
    } else if (const auto* members = value.get_ptr<const JsonObject*>()) {
        for (const auto& [key, member] : *members) {
            entries.push_back(Json(key).dump() + ": " + on_one_line(member));
        }
    }
    return entries;
}

std::string on_one_line(const Json& value) {
    if (value.is_array()) {
        return "[" + join(entries_of(value), ", ") + "]";
    }
    return value.is_object() ? "{" + join(entries_of(value), ", ") + "}" : value.dump();
}

std::string laid_out_member(const std::string& key, const Json& value) {
    const auto rows = [&] { return "\n  " + join(entries_of(value), ",\n  ") + "\n"; };
    const auto* items = value.get_ptr<const JsonArray*>();
    if (items != nullptr && !items->empty() && items->front().is_object()) {
        return "[" + rows() + "]";
    }
    const auto* members = value.get_ptr<const JsonObject*>();
    const bool is_map = members != nullptr && !members->empty() && (key == "sources" || key == "checksums");
    return is_map ? "{" + rows() + "}" : on_one_line(value);
}

} // namespace

const UpstreamTable& upstream() {
    static const Tables embedded;
    return embedded.get<UpstreamTable>();
}

Date latest_date(const Tables& tables) {
    Date latest;
    for (const std::string& file : upstream().release_tables) {
        // Found as text, since parsing every table for its date would slow each start.
        const std::string_view rest = after(tables.text(file), "\"updated\"").value_or("");
        latest = std::max(latest, Date::parse(before(after(rest, "\"").value_or(""), "\"")).value_or(latest));
    }
    return latest;
}

void require_trustworthy(const Tables::Files& files) {
    validate(Tables(files));
    for (const auto& [name, text] : files) {
        if (!has(upstream().release_tables, name)) {
            continue;
        }
        try {
            const Result<Json> document = parse_json(text);
            require_known_addresses(JsonField(*document));
        } catch (const InputError& error) {
            throw InputError("table " + name + ": " + error.what());
        }
    }
}

std::string laid_out(const Json& table) {
    std::vector<std::string> members;
    for (const auto& [key, value] : *table.get_ptr<const JsonObject*>()) {
        members.push_back(Json(key).dump() + ": " + laid_out_member(key, value));
    }
    return "{\n" + join(members, ",\n") + "\n}\n";
}

} // namespace cudacheck::update
