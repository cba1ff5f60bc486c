#include "cudacheck/tables/tables.hpp"

#include "cudacheck/core/text.hpp"
#include "cudacheck/tables/archives.hpp"
#include "cudacheck/tables/clues.hpp"
#include "cudacheck/tables/compile_needs.hpp"
#include "cudacheck/tables/conda.hpp"
#include "cudacheck/tables/cudnn.hpp"
#include "cudacheck/tables/drivers.hpp"
#include "cudacheck/tables/finding_pages.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "cudacheck/tables/frameworks.hpp"
#include "cudacheck/tables/gpu_packages.hpp"
#include "cudacheck/tables/gpus.hpp"
#include "cudacheck/tables/images.hpp"
#include "cudacheck/tables/installers.hpp"
#include "cudacheck/tables/libraries.hpp"
#include "cudacheck/tables/linux_driver.hpp"
#include "cudacheck/tables/nccl.hpp"
#include "cudacheck/tables/package_index.hpp"
#include "cudacheck/tables/packaging.hpp"
#include "cudacheck/tables/programs.hpp"
#include "cudacheck/tables/projects.hpp"
#include "cudacheck/tables/public_words.hpp"
#include "cudacheck/tables/repositories.hpp"
#include "cudacheck/tables/settings.hpp"
#include "cudacheck/tables/signatures.hpp"
#include "cudacheck/tables/systems.hpp"
#include "cudacheck/tables/toolkits.hpp"
#include "cudacheck/tables/upstream.hpp"
#include "cudacheck/tables/visual_studio.hpp"
#include "cudacheck/tables/windows_installer.hpp"
#include "cudacheck/tables/xids.hpp"
#include "tables/validation/validation.hpp"

namespace cudacheck {
namespace {

template <typename... Table>
void parse_if_named(const Tables& tables, std::string_view file) {
    ((file == Table::file ? void(tables.get<Table>()) : void()), ...);
}

} // namespace

void validation::check_shape(const Tables& tables, std::string_view file) {
    if (const Framework framework = catalog_of(tables).named(before(file, ".json")); framework.is_known()) {
        framework_table(tables, framework);
    }
    // A new table adds its type here.
    parse_if_named<ArchitectureTable, ClueTable, CompileNeedTable, CondaTable, CudnnArchiveTable, CudnnTable,
                   DriverTable, FindingPageTable, GpuModelTable, GpuPackageTable, ImageTable, InstallerTable,
                   LibraryTable, LinuxDriverTable, NcclTable, PackageIndexTable, PackagingTable, ProgramTable,
                   ProjectTable, PublicWordTable, RepositoryTable, SettingTable, SignatureTable, SystemTable,
                   ToolkitArchiveTable, ToolkitTable, UpstreamTable, VisualStudioTable, WindowsInstallerTable,
                   XidTable>(tables, file);
}

void validate(const Tables& tables) {
    for (const std::string& file : tables.files()) {
        validation::check_shape(tables, file);
    }
    validation::check_references(tables);
    validation::check_provenance(tables);
}

} // namespace cudacheck
