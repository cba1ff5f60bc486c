#include "cudacheck/core/json.hpp"
#include "tables/fields/fields.hpp"
#include "tables/validation/validation.hpp"

namespace cudacheck::validation {
namespace {

void check_keys(const JsonField& source, const Json& sources) {
    const bool is_list = source.json().is_array();
    for (const JsonField& key : is_list ? source.items() : std::vector{source}) {
        if (!sources.contains(key.string())) {
            key.fail("it is not among the file's sources");
        }
    }
}

void check_rows(const JsonField& field, const Json& sources) {
    if (!field.present()) {
        return;
    }
    if (field.json().is_array()) {
        for (const JsonField& item : field.items()) {
            check_rows(item, sources);
        }
    } else if (field.json().is_object()) {
        for (const auto& [key, member] : field.members()) {
            (key == "source" ? check_keys : check_rows)(member, sources);
        }
    }
}

void check_file(std::string_view text) {
    const Result<Json> document = parse_json(text);
    if (!document) {
        throw InputError(document.error().message);
    }
    const JsonField root(*document);
    table_fields::date_of_file(root);
    if (!root["sources"].present()) {
        root["sources"].fail("expected an object");
    }
    check_rows(root, root["sources"].json());
}

} // namespace

void check_provenance(const Tables& tables) {
    for (const std::string& file : tables.files()) {
        try {
            check_file(tables.text(file));
        } catch (const InputError& error) {
            throw InputError("table " + file + ": " + error.what());
        }
    }
}

} // namespace cudacheck::validation
