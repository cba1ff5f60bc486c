#include "update/bundle.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/host/decode.hpp"

#include <fmt/core.h>

namespace cudacheck::update {
namespace {

constexpr int bundle_format = 1;

} // namespace

std::string encode_bundle(const TableSet& set) {
    const Tables tables(set.files);
    std::vector<std::string> members;
    for (const std::string& name : upstream().release_tables) {
        members.push_back(fmt::format("\"{}\": {}", name, trim(decode_text(tables.text(name)))));
    }
    return fmt::format("{{\"format\": {}, \"base\": \"{}\", \"tables\": {{\n{}\n}}}}\n", bundle_format, set.base.str(),
                       join(members, ",\n"));
}

TableSet decode_bundle(std::string_view text, std::vector<std::string>& notes) {
    const Result<Json> document = parse_json(decode_text(text));
    if (!document) {
        throw InputError("it is cut short or not JSON: " + document.error().message);
    }
    const JsonField root(*document);
    if (const int format = root["format"].small_integer(); format != bundle_format) {
        throw InputError(fmt::format("it has format {}, and this cudacheck reads format {}; get a newer cudacheck",
                                     format, bundle_format));
    }
    const std::optional<Date> base = Date::parse(root["base"].text());
    if (!base) {
        root["base"].fail("expected a date such as 2026-12-25; cudacheck update --export writes bundles");
    }
    TableSet set{.base = *base};
    for (const auto& [name, table] : root["tables"].members()) {
        if (!has(upstream().release_tables, name)) {
            notes.push_back(fmt::format("The bundle's {} was left out: a bundle may not replace it.", name));
        } else if (!table.present() || !table.json().is_object()) {
            table.fail("expected an object");
        } else {
            set.files.insert_or_assign(std::string(name), laid_out(table.json()));
        }
    }
    if (set.files.empty()) {
        root["tables"].fail("expected a table, such as toolkits.json");
    }
    return set;
}

} // namespace cudacheck::update
