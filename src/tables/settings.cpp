#include "cudacheck/tables/settings.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/variables.hpp"
#include "tables/fields/fields.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {
namespace {

using Test = VariableRule::Test;

/// The field itself, or the member of `shared` that it names.
JsonField looked_up(const JsonField& field, const JsonField& shared) {
    if (!field.present() || !field.json().is_string()) {
        return field;
    }
    if (!shared[field.string()].present()) {
        field.fail("there is no shared list of this name");
    }
    return shared[field.string()];
}

/// Commands hold these names without quotes.
std::vector<std::string> variable_names(const JsonField& field) {
    const std::string text = safe_fields::text_of(field, "_ ", "names of variables");
    std::vector<std::string> names;
    for (const std::string_view name : words(text)) {
        names.emplace_back(name);
    }
    return names;
}

std::vector<OptionKey> read_keys(const JsonField& rows, const JsonField& root) {
    std::vector<OptionKey> keys;
    for (const JsonField& row : looked_up(rows, root["key_lists"]).items()) {
        for (const std::string& name : safe_fields::names(row["keys"])) {
            keys.push_back({name, table_fields::constraint(row["releases"]),
                            ValueSet::parse(looked_up(row["values"], root["value_sets"])), row["unless_key"].text()});
        }
    }
    return keys;
}

VariableRule read_rule(const JsonField& row, const JsonField& root) {
    VariableRule rule{.test = row["test"].named<Test>(),
                      .values = ValueSet::parse(looked_up(row["values"], root["value_sets"])),
                      .keys = read_keys(row["keys"], root),
                      .keys_known = table_fields::constraint(row["keys_known"]),
                      .paths = row["paths"].strings(),
                      .forms = row["forms"].strings(),
                      .or_module = row["or_module"].flag(),
                      .separators = row["split"].text(),
                      .is_indivisible = row["indivisible"].flag(),
                      .only = {row["only"].strings(), true},
                      .except = {row["except"].strings(), true},
                      .releases = table_fields::constraint(row["releases"]),
                      .if_set = join(variable_names(row["if_set"]), ""),
                      .unless_set = variable_names(row["unless_set"]),
                      .unless_installed = row["unless_installed"].text(),
                      .if_compiled_by_driver = row["if_compiled_by_driver"].flag(),
                      .is_warning = row["warning"].flag(),
                      .does = printable(row["does"].text()),
                      .effect = printable(row["effect"].text())};
    if ((rule.test == Test::Is || rule.test == Test::IsNot) && rule.values.empty()) {
        row["values"].fail("expected words or numbers");
    }
    if (rule.is_warning && rule.effect.empty()) {
        row["effect"].fail("a warning names the use that breaks");
    }
    return rule;
}

LimitRule read_limit(const JsonField& row) {
    return {.resource = row["limit"].named<Resource>(),
            .below = row["below"].integer(),
            .start_fails_with = row["start_fails_with"].list(&JsonField::small_integer),
            .stops_start = row["stops_start"].flag(),
            .hinders_probes = row["hinders_probes"].flag(),
            .is_warning = row["warning"].flag(),
            .effect = printable(row["effect"].string())};
}

SettingReader read_reader(const JsonField& row, const JsonField& root) {
    SettingReader reader{
        .name = printable(row["name"].string()),
        .installed = row["installed"].strings(),
        .also_for_cpu = row["also_for_cpu"].strings(),
        .finding = row["finding"].optional(&JsonField::named<FindingId>).value_or(FindingId::SettingBlocksGpu),
        .is_driver = row["driver"].flag(),
        .limits = row["limits"].list(read_limit)};
    for (const JsonField& one : row["variables"].items()) {
        VariableRule rule = read_rule(one, root);
        for (const std::string& name : variable_names(safe_fields::required(one["names"]))) {
            rule.variable = name;
            reader.variables.push_back(rule);
        }
    }
    return reader;
}

} // namespace

std::vector<std::string> VariableRule::entries(std::string_view value) const {
    std::vector<std::string> parts(1);
    bool in_brackets = false;
    for (const char c : value) {
        in_brackets = c == '[' || (in_brackets && c != ']');
        if (!in_brackets && separators.find(c) != std::string::npos) {
            parts.emplace_back();
        } else {
            parts.back() += c;
        }
    }
    return parts;
}

SettingTable SettingTable::parse(const JsonField& root) {
    SettingTable table{.readers = root["readers"].list([&](const JsonField& row) { return read_reader(row, root); }),
                       .usual_limits = root["usual_limits"].list([](const JsonField& row) {
                           return ResourceLimit{row["limit"].named<Resource>(), row["value"].integer()};
                       })};
    for (const SettingReader& reader : table.readers) {
        for (const VariableRule& rule : reader.variables) {
            add_once(table.variables, rule.variable);
            if (!rule.if_set.empty()) {
                add_once(table.variables, rule.if_set);
            }
            for (const std::string& other : rule.unless_set) {
                add_once(table.variables, other);
            }
        }
    }
    return table;
}

std::vector<const VariableRule*> SettingTable::rules_for(std::string_view variable) const {
    std::vector<const VariableRule*> rules;
    for (const SettingReader& reader : readers) {
        for (const VariableRule& rule : reader.variables) {
            if (rule.variable == variable) {
                rules.push_back(&rule);
            }
        }
    }
    return rules;
}

bool SettingTable::bears_on(Resource resource, std::int64_t limit) const {
    return any_of(readers, [&](const SettingReader& reader) {
        return any_of(reader.limits,
                      [&](const LimitRule& rule) { return rule.resource == resource && limit < rule.below; });
    });
}

bool SettingTable::is_stored(std::string_view variable) const {
    return is_cuda_variable(variable) || has(variables, variable);
}

} // namespace cudacheck
