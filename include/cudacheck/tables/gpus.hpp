#pragma once

#include "cudacheck/core/names.hpp"
#include "cudacheck/model/gpu_code.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

class JsonField;

struct Architecture {
    enum class OpenModules { Unknown, Unsupported, Supported, Required };
    ComputeCapability capability;
    /// "Pascal"
    std::string name;
    bool tegra = false;
    // An empty `first_` is not known. An empty `last_` means that no end is known.
    std::optional<Version> first_toolkit;
    std::optional<Version> last_toolkit;
    /// A guide: a later board of the same capability can need a newer driver, and an early driver may work.
    std::optional<int> first_driver_branch;
    std::optional<int> last_driver_branch;
    std::optional<Version> first_cudnn;
    std::optional<Version> last_cudnn;
    OpenModules open_modules = OpenModules::Unknown;
    /// It rests on inference or third-party reports.
    bool weak = false;
};
constexpr auto spellings(Architecture::OpenModules /*tag*/) {
    return spelled("unknown", "unsupported", "supported", "required");
}

struct ArchitectureTable {
    static constexpr std::string_view file = "architectures.json";
    static ArchitectureTable parse(const JsonField& root);

    /// Oldest first.
    std::vector<Architecture> architectures;

    const Architecture* find(ComputeCapability capability) const;
};

struct GpuModel {
    /// Without "NVIDIA ".
    std::string name;
    /// Several when one name was sold on different chips.
    std::vector<ComputeCapability> capabilities;
    std::vector<int> pci_ids;
};

struct PciRange {
    int first = 0;
    int last = 0;
    std::string chip;
    std::optional<ComputeCapability> capability;
};

struct GpuModelTable {
    static constexpr std::string_view file = "gpu-models.json";
    static GpuModelTable parse(const JsonField& root);

    std::vector<GpuModel> models;
    std::vector<PciRange> ranges;
    /// Words in the names of GPUs that come only with an Arm CPU.
    std::vector<std::string> arm_only;

    const GpuModel* by_pci_id(int device_id) const;
    const PciRange* range_of(int device_id) const;
    /// A name as people and tools write it: "rtx4090", "A100", "NVIDIA H100 80GB HBM3". A name that fits several
    /// models gives a row for them all, under that name. Empty when it fits none.
    std::optional<GpuModel> by_name(std::string_view name) const;
    /// The known name that a mistyped one is nearest to.
    std::optional<std::string> nearest_name(std::string_view name) const;
};

} // namespace cudacheck
