#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/tables/clues.hpp"
#include "cudacheck/tables/drivers.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "cudacheck/tables/frameworks.hpp"
#include "cudacheck/tables/gpus.hpp"
#include "cudacheck/tables/libraries.hpp"
#include "cudacheck/tables/signatures.hpp"
#include "cudacheck/tables/toolkits.hpp"
#include "tables/validation/validation.hpp"

#include <fmt/core.h>

namespace cudacheck::validation {
namespace {

/// A row under test, for naming it in an error.
struct Row {
    std::string file;
    std::string name;

    void require(bool holds, std::string_view problem) const {
        if (!holds) {
            throw InputError(fmt::format("table {}: {}: {}", file, name, problem));
        }
    }

    void require_architecture(ComputeCapability capability, const Tables& tables) const {
        require(tables.get<ArchitectureTable>().find(capability) != nullptr,
                capability.sm() + " is not a known architecture");
    }
};

void check_series(const ToolkitSeries& series, const Tables& tables) {
    const Row row{std::string(ToolkitTable::file), "CUDA " + series.cuda.str()};
    const auto& drivers = tables.get<DriverTable>();
    if (series.driver_branch) {
        const DriverBranch* branch = drivers.branch_of({*series.driver_branch});
        row.require(branch != nullptr && branch->number == series.driver_branch, "its driver branch is not known");
        row.require(!branch->cuda || branch->cuda >= series.cuda, "its driver branch runs only an older CUDA");
    }
    for (const ComputeCapability target : series.targets) {
        row.require_architecture(target, tables);
    }
    for (const Architecture& architecture : tables.get<ArchitectureTable>().architectures) {
        const bool in_range = architecture.first_toolkit.value_or(series.cuda) <= series.cuda &&
                              series.cuda <= architecture.last_toolkit.value_or(series.cuda);
        row.require(series.targets.empty() || in_range == has(series.targets, architecture.capability),
                    "its targets disagree with the first and last toolkit of " + architecture.capability.sm());
    }
}

void check_branches(const Tables& tables) {
    const auto& drivers = tables.get<DriverTable>();
    Version reach;
    for (const DriverBranch& branch : drivers.branches) {
        const Row row{std::string(DriverTable::file), fmt::format("R{}", branch.number)};
        row.require(branch.cuda.value_or(reach) >= reach, "it runs an older CUDA than the branch before it");
        reach = branch.cuda.value_or(reach);
        for (const auto& latest : {branch.latest_linux, branch.latest_windows}) {
            row.require(!latest || drivers.branch_of(*latest) == &branch, "its latest driver is of another branch");
        }
    }
}

void check_models(const Tables& tables) {
    const auto& table = tables.get<GpuModelTable>();
    for (const GpuModel& model : table.models) {
        const Row row{std::string(GpuModelTable::file), model.name};
        for (const ComputeCapability capability : model.capabilities) {
            row.require_architecture(capability, tables);
        }
        for (const int id : model.pci_ids) {
            const PciRange* range = table.range_of(id);
            row.require(range == nullptr || !range->capability || has(model.capabilities, *range->capability),
                        "a PCI id of it belongs to a chip of another compute capability");
        }
    }
}

void check_framework_names(const Tables& tables) {
    const auto require = [&](std::string_view file, const std::string& name) {
        Row{std::string(file), name}.require(catalog_of(tables).named(name).is_known(), "it is not in frameworks.json");
    };
    for (const Clue& clue : tables.get<ClueTable>().clues) {
        using enum Clue::Kind;
        if (has(std::array{BuiltFor, GpuCode, CudaBuild, CpuBuild}, clue.kind)) {
            require(ClueTable::file, clue.of);
        }
    }
    for (const LoadingRecipe& recipe : tables.get<LibraryTable>().recipes) {
        require(LibraryTable::file, recipe.framework);
    }
    for (const Signature& signature : tables.get<SignatureTable>().signatures) {
        for (const std::string& name : signature.needs.frameworks) {
            require(SignatureTable::file, name);
        }
    }
}

void check_build(const FrameworkBuild& build, const Tables& tables) {
    const Row row{fmt::format("{}.json", build.framework.name()), build.version.str() + " " + build.build};
    row.require(any_of(tables.get<ToolkitTable>().series,
                       [&](const ToolkitSeries& series) { return series.cuda.major() == build.cuda.major(); }),
                "no toolkit has its CUDA's major version");
    row.require(!build.cudnn || build.cudnn_accepted.allows(*build.cudnn), "it does not accept its own cuDNN");
    row.require(build.framework.is_provided_by(build.package.name), "its package is not among the distributions");
    row.require(build.framework.extends_pytorch() == (build.libraries == FrameworkBuild::Libraries::Pytorch),
                "what extends PyTorch, and only that, takes its libraries from it");
    if (build.code) {
        for (const GpuTarget& target : build.code->sass) {
            row.require_architecture(target.capability, tables);
        }
    }
    row.require(any_of(framework_table(tables, pytorch_of(tables)).builds,
                       [&](const FrameworkBuild& torch) { return build.torch.allows(torch.version); }),
                "no known PyTorch meets its pin");
}

} // namespace

void check_references(const Tables& tables) {
    for (const ToolkitSeries& series : tables.get<ToolkitTable>().series) {
        check_series(series, tables);
    }
    check_branches(tables);
    check_models(tables);
    check_framework_names(tables);
    for (const Framework& framework : catalog_of(tables).frameworks) {
        for (const FrameworkBuild& build : framework_table(tables, framework).builds) {
            check_build(build, tables);
        }
    }
}

} // namespace cudacheck::validation
