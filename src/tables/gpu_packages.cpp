#include "cudacheck/tables/gpu_packages.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/framework.hpp"
#include "tables/fields/fields.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {
namespace {

using safe_fields::package_name;
using safe_fields::package_pattern;

PackageRow::Compiler read_compiler(const JsonField& row) {
    return {table_fields::constraint(row["versions"]), table_fields::capability(row["from"]), row["cuda"].version()};
}

PackageRow::Need read_need(const JsonField& row) {
    return {.package = package_name(row["package"]),
            .versions = table_fields::constraint(row["versions"]),
            .accepts = table_fields::constraint(row["accepts"]),
            .is_undeclared = row["undeclared"].flag(),
            .same_release = row["same_release"].flag(),
            .is_checked = row["checked"].flag(),
            .use = printable(row["use"].text())};
}

PackageRow read_row(const JsonField& row) {
    return {.name = package_pattern(row["name"]),
            .use = row["use"].optional(&JsonField::named<PackageRow::Use>).value_or(PackageRow::Use::Gpu),
            .compiles_at_run_time = row["compiles_at_run_time"].flag(),
            .optional_kernels = row["optional_kernels"].flag(),
            .limited_versions = table_fields::constraint(row["min_capability_of"]),
            .min_capability = row["min_capability"].optional(table_fields::capability),
            .compilers = row["compilers"].list(read_compiler),
            .cuda_of = row["cuda_of"].optional(package_name).value_or(""),
            .cuda_extra = row["cuda_extra"].optional(package_name).value_or(""),
            .opens = row["opens"].strings(),
            .replaced_by = row["replaced_by"].optional(package_name).value_or(""),
            .needs = row["needs"].list(read_need)};
}

AssumedModule read_assumed_module(const JsonField& row) {
    return {row["module"].string(), package_name(row["package"]), table_fields::constraint(row["pythons"])};
}

} // namespace

std::optional<Version> PackageRow::compiler_cuda(const Version& release, ComputeCapability gpu) const {
    std::optional<Version> cuda;
    for (const Compiler& compiler : compilers) {
        if (compiler.versions.allows(release) && compiler.from <= gpu) {
            cuda = compiler.cuda;
        }
    }
    return cuda;
}

GpuPackageTable GpuPackageTable::parse(const JsonField& root) {
    return {root["packages"].list(read_row), root["framework_libraries"].list(package_pattern),
            root["assumed_modules"].list(read_assumed_module)};
}

const PackageRow* GpuPackageTable::find(std::string_view package) const {
    return find_first(packages, [&](const PackageRow& row) { return matches_package(row.name, package); });
}

bool GpuPackageTable::names(std::string_view package) const {
    return any_of(packages, [&](const PackageRow& row) {
        return matches_package(row.name, package) || row.cuda_of == package ||
               any_of(row.needs, [&](const PackageRow::Need& need) { return need.package == package; });
    });
}

} // namespace cudacheck
