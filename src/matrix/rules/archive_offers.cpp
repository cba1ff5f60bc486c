#include "matrix/rules/archive_offers.hpp"

#include "cudacheck/tables/archives.hpp"
#include "cudacheck/tables/conda.hpp"

namespace cudacheck {

std::vector<Version> archive_toolkits(const System& system, const Tables& tables) {
    const auto platform = archive_platform(system);
    std::vector<Version> versions;
    for (const ToolkitArchives& release : tables.get<ToolkitArchiveTable>().releases) {
        if (release.platform == platform) {
            versions.push_back(release.version);
        }
    }
    return versions;
}

// conda-forge repacks NVIDIA's archives, so it serves the same platforms.
std::vector<Version> conda_toolkits(const System& system, const Tables& tables) {
    return archive_platform(system) ? tables.get<CondaTable>().toolkits : std::vector<Version>();
}

std::vector<Version> archive_cudnns(const System& system, const Version& cuda, const Tables& tables) {
    const auto platform = archive_platform(system);
    std::vector<Version> versions;
    for (const CudnnArchive& archive : tables.get<CudnnArchiveTable>().archives) {
        if (archive.platform == platform && archive.cuda_major == cuda.major()) {
            versions.push_back(archive.version);
        }
    }
    return versions;
}

std::vector<Version> conda_cudnns(const System& system, const Version& cuda, const Tables& tables) {
    std::vector<Version> versions;
    for (const CondaCudnn& cudnn : tables.get<CondaTable>().cudnns) {
        const bool glibc_too_old = system.glibc.is_present() && *system.glibc < cudnn.glibc;
        if (archive_platform(system) && cudnn.cuda_major == cuda.major() && !glibc_too_old) {
            versions.push_back(cudnn.version);
        }
    }
    return versions;
}

} // namespace cudacheck
