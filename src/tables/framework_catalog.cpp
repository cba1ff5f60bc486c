#include "cudacheck/tables/framework_catalog.hpp"

#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/python.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {
namespace {

using safe_fields::package_name;
using safe_fields::package_pattern;

FrameworkRow::Distribution read_package(const JsonField& row) {
    return {.name = package_pattern(row["name"]),
            .backend = row["backend"].optional(&JsonField::named<Backend>).value_or(Backend::Unknown),
            .conda_only = row["conda_only"].flag(),
            .compiled = row["compiled"].flag(),
            .cuda_in_post = row["cuda_in_post"].flag()};
}

FrameworkRow::Plugins read_plugins(const JsonField& row) {
    return {package_name(row["core"]), package_name(row["cuda"]), package_name(row["other"])};
}

Variable read_test(const JsonField& field) {
    const auto value = after(field.string(), "=");
    if (!value) {
        field.fail("expected NAME=VALUE");
    }
    return {std::string(before(field.string(), "=")), std::string(*value)};
}

FrameworkRow::BuildInfo read_build_info(const JsonField& row) {
    return {.file = safe_fields::text_of(safe_fields::required(row["file"]), "._/-", "a path in the package"),
            .cuda = row["cuda"].string(),
            .cudnn = row["cudnn"].text(),
            .gpu_code = row["gpu_code"].text(),
            .cuda_if = row["cuda_if"].optional(read_test),
            .cpu_if = row["cpu_if"].optional(read_test),
            .other_if_set = row["other_if_set"].strings()};
}

std::vector<Variable> read_variables(const JsonField& field) {
    std::vector<Variable> variables;
    for (const auto& [name, value] : field.members()) {
        variables.push_back({std::string(name), value.string()});
    }
    return variables;
}

Framework read_framework(const JsonField& field) {
    FrameworkRow row{.name = package_name(field["name"]),
                     .title = printable(field["title"].string()),
                     .module = safe_fields::text_of(safe_fields::required(field["module"]), "_", "a module's name"),
                     .aliases = field["aliases"].list(package_name),
                     .distributions = field["distributions"].list(read_package),
                     .parts = field["parts"].list(package_pattern),
                     .traits = field["traits"].list(&JsonField::named<Trait>),
                     .plugins = field["plugins"].optional(read_plugins),
                     .build_info = field["build_info"].optional(read_build_info),
                     .cpu_note = printable(field["cpu_note"].text()),
                     .quick_test = field["quick_test"].text(),
                     .verify = join(field["verify"].strings(), "\n"),
                     .verify_variables = read_variables(field["verify_variables"]),
                     .build_variables = read_variables(field["build_variables"])};
    if (row.distributions.empty()) {
        field["distributions"].fail("expected at least one");
    }
    return Framework(std::move(row));
}

} // namespace

FrameworkCatalog FrameworkCatalog::parse(const JsonField& root) {
    FrameworkCatalog catalog{.other_packages = root["other_packages"].list(package_pattern)};
    for (const JsonField& row : root["frameworks"].items()) {
        const Framework framework = read_framework(row);
        if (has(catalog.frameworks, framework)) {
            row["name"].fail("it is listed twice");
        }
        catalog.frameworks.push_back(framework);
        if (!framework.is_judged_as_package()) {
            catalog.detected.push_back(framework);
        }
    }
    if (!catalog.named(Framework::pytorch_name).is_known()) {
        root["frameworks"].fail("expected a row for pytorch");
    }
    return catalog;
}

Framework FrameworkCatalog::named(std::string_view name) const {
    const Framework* found = find_first(frameworks, [&](const Framework& one) { return one.name() == name; });
    return found != nullptr ? *found : Framework::unknown(std::string(name));
}

const Framework* FrameworkCatalog::provided_by(std::string_view package) const {
    return find_first(detected, [&](const Framework& one) { return one.is_provided_by(package); });
}

std::string FrameworkCatalog::name_for_pip(std::string_view package) const {
    const Framework* framework = provided_by(package);
    const auto* usual =
        framework != nullptr && framework->distribution(package)->conda_only
            ? find_first(framework->row().distributions, [](const auto& one) { return !one.conda_only; })
            : nullptr;
    return usual != nullptr ? usual->name : std::string(package);
}

std::string FrameworkCatalog::name_for_conda(std::string_view package) const {
    const Framework* framework = provided_by(package);
    const auto* own = framework != nullptr
                          ? find_first(framework->row().distributions, [](const auto& one) { return one.conda_only; })
                          : nullptr;
    return own != nullptr && name_for_pip(own->name) == package ? own->name : std::string(package);
}

bool FrameworkCatalog::bears_on_cuda(std::string_view package) const {
    return any_of(other_packages, [&](const std::string& name) { return matches_package(name, package); }) ||
           any_of(frameworks,
                  [&](const Framework& one) { return one.is_provided_by(package) || one.has_part(package); });
}

const FrameworkCatalog& catalog_of(const Tables& tables) { return tables.get<FrameworkCatalog>(); }

Framework pytorch_of(const Tables& tables) { return catalog_of(tables).named(Framework::pytorch_name); }

} // namespace cudacheck
