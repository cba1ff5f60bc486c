#include "cudacheck/tables/packaging.hpp"

#include "cudacheck/core/lists.hpp"
#include "tables/fields/fields.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {
namespace {

std::map<std::string, std::string> read_names(const JsonField& object) {
    std::map<std::string, std::string> names;
    for (const auto& [key, value] : object.members()) {
        names.emplace(key, safe_fields::pattern(safe_fields::required(value)));
    }
    return names;
}

Packaging read_packaging_row(const JsonField& row) {
    return {.name = safe_fields::name(safe_fields::required(row["name"])),
            .ids = safe_fields::names(row["ids"]),
            .tool = row["tool"].optional(&JsonField::named<PackageTool>).value_or(PackageTool::None),
            .compiler = safe_fields::name(row["compiler"]),
            .other_compiler = safe_fields::pattern(row["other_compiler"]),
            .other_compiler_path = safe_fields::path(row["other_compiler_path"]),
            .zlib = safe_fields::name(row["zlib"]),
            .headers = safe_fields::pattern(row["headers"]),
            .newest_headers = safe_fields::names(row["newest_headers"]),
            .module_tools = safe_fields::names(row["module_tools"]),
            .dkms_repository = safe_fields::url(row["dkms_repository"]),
            .signing_key = safe_fields::path(row["signing_key"]),
            .signing_certificate = safe_fields::path(row["signing_certificate"]),
            .component = safe_fields::name(row["component"]),
            .prerequisite = safe_fields::name(row["prerequisite"]),
            .extra_repositories = read_names(row["extra_repositories"]),
            .optional_repositories = read_names(row["optional_repositories"]),
            .device_group = safe_fields::name(row["device_group"]),
            .unlocks_by_name = row["unlocks_by_name"].flag(),
            .non_free_packages = safe_fields::names(row["non_free_packages"]),
            .non_free_components = safe_fields::names(row["non_free_components"]),
            .own_driver_only = row["own_driver_only"].flag(),
            .advice = printable(row["advice"].text())};
}

KernelVariant read_kernel_variant(const JsonField& row) {
    return {.packagings = safe_fields::names(safe_fields::required(row["packaging"])),
            .releases = table_fields::constraint(row["releases"]),
            .kernels = KernelRange::read(row),
            .headers = safe_fields::patterns(row["headers"]),
            .newest_headers = safe_fields::names(row["newest_headers"]),
            .compiler = safe_fields::name(row["compiler"]),
            .compiler_path = safe_fields::path(row["compiler_path"]),
            .compiler_setup = safe_fields::path(row["compiler_setup"]),
            .note = printable(row["note"].text())};
}

SubnetManager read_subnet_manager(const JsonField& row) {
    return {row["capabilities"].list(table_fields::capability), table_fields::number(row["gpus"]).value_or(0),
            safe_fields::names(row["packages"]), safe_fields::name(row["module"])};
}

DriverPackages read_driver_packages(const JsonField& row) {
    return {.packagings = safe_fields::names(row["packaging"]),
            .branches = row["branches"].constraint(),
            .flavour = row["flavour"].named<ModuleFlavour>(),
            .pin = safe_fields::pattern(row["pin"]),
            .stream = safe_fields::pattern(row["stream"]),
            .lock = safe_fields::pattern(row["lock"]),
            .capped = safe_fields::patterns(row["capped"]),
            .packages = safe_fields::patterns(safe_fields::required(row["packages"]))};
}

FabricManagerPackages read_fabric_manager(const JsonField& row) {
    return {row["branches"].constraint(), safe_fields::patterns(row["deb"]), safe_fields::patterns(row["rpm"]),
            safe_fields::patterns(row["zypper"])};
}

} // namespace

PackagingTable PackagingTable::parse(const JsonField& root) {
    return {.packagings = root["packagings"].list(read_packaging_row),
            .kernels = root["kernels"].list(read_kernel_variant),
            .drivers = root["drivers"].list(read_driver_packages),
            .fabric_managers = root["fabric_managers"].list(read_fabric_manager),
            .subnet_manager = read_subnet_manager(root["subnet_manager"])};
}

const Packaging* PackagingTable::find(std::string_view name) const {
    return table_fields::row_with(packagings, name, &Packaging::name);
}

const DriverPackages* PackagingTable::driver(const Packaging& packaging, int branch, ModuleFlavour flavour) const {
    return find_first(drivers, [&](const DriverPackages& row) {
        return has(row.packagings, packaging.name) && row.branches.allows(Version{branch}) && row.flavour == flavour;
    });
}

const FabricManagerPackages* PackagingTable::fabric_manager(int branch) const {
    return find_first(fabric_managers, [&](const auto& row) { return row.branches.allows(Version{branch}); });
}

} // namespace cudacheck
