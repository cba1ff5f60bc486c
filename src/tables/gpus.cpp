#include "cudacheck/tables/gpus.hpp"

#include "cudacheck/core/text.hpp"
#include "tables/fields/fields.hpp"

namespace cudacheck {
namespace {

using namespace table_fields;

Architecture parse_architecture(const JsonField& row) {
    Architecture architecture;
    architecture.capability = table_fields::capability(row["capability"]);
    architecture.name = row["name"].string();
    architecture.tegra = row["tegra"].flag();
    architecture.first_toolkit = version(row["first_toolkit"]);
    architecture.last_toolkit = version(row["last_toolkit"]);
    architecture.first_driver_branch = number(row["first_driver_branch"]);
    architecture.last_driver_branch = number(row["last_driver_branch"]);
    architecture.first_cudnn = version(row["first_cudnn"]);
    architecture.last_cudnn = version(row["last_cudnn"]);
    if (row["open_modules"].present()) {
        architecture.open_modules = row["open_modules"].named<Architecture::OpenModules>();
    }
    architecture.weak = row["weak"].flag();
    return architecture;
}

int parse_pci_id(const JsonField& field) {
    const auto id = parse_integer(field.string(), 16);
    if (!id || *id < 0 || field.string().size() != 4) {
        field.fail("expected four hexadecimal digits");
    }
    return static_cast<int>(*id);
}

GpuModel parse_model(const JsonField& row) {
    GpuModel model{row["name"].string(), row["cc"].list(table_fields::capability), row["pci"].list(parse_pci_id)};
    if (model.capabilities.empty()) {
        row["cc"].fail("expected at least one compute capability");
    }
    return model;
}

PciRange parse_range(const JsonField& row) {
    return {parse_pci_id(row["first"]), parse_pci_id(row["last"]), row["chip"].string(),
            row["cc"].optional(table_fields::capability)};
}

} // namespace

ArchitectureTable ArchitectureTable::parse(const JsonField& root) {
    return {ascending(root["architectures"], parse_architecture, &Architecture::capability)};
}

const Architecture* ArchitectureTable::find(ComputeCapability capability) const {
    return row_with(architectures, capability, &Architecture::capability);
}

GpuModelTable GpuModelTable::parse(const JsonField& root) {
    return {root["models"].list(parse_model), ascending(root["ranges"], parse_range, &PciRange::first),
            root["arm_only"].list([](const JsonField& row) { return row["word"].string(); })};
}

const GpuModel* GpuModelTable::by_pci_id(int device_id) const {
    const auto model = std::ranges::find_if(
        models, [&](const GpuModel& row) { return std::ranges::count(row.pci_ids, device_id) > 0; });
    return model == models.end() ? nullptr : &*model;
}

const PciRange* GpuModelTable::range_of(int device_id) const {
    const auto range = std::ranges::find_if(
        ranges, [&](const PciRange& row) { return row.first <= device_id && device_id <= row.last; });
    return range == ranges.end() ? nullptr : &*range;
}

} // namespace cudacheck
