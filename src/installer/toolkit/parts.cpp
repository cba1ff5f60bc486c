#include "installer/toolkit/parts.hpp"

#include "cudacheck/tables/archives.hpp"
#include "cudacheck/tables/installers.hpp"
#include "installer/places.hpp"

namespace cudacheck {

Toolkit toolkit_part(const Version& cuda, const std::string& folder, Origin origin, const System& system) {
    return {.version = cuda,
            .path = folder,
            .nvcc = places::below(system, folder, system.is_windows() ? "bin/nvcc.exe" : "bin/nvcc"),
            .library_folder = places::below(system, folder, system.is_windows() ? "bin" : "lib64"),
            .origin = origin};
}

Cudnn cudnn_part(const CudnnChoice& cudnn, const std::string& folder, Origin origin) {
    return {.header_version = cudnn.version,
            .library_version = cudnn.version,
            .path = folder,
            .cuda_major = cudnn.cuda_major,
            .origin = origin};
}

Compiler compiler_part(const CompilerChoice& choice, const std::string& path, bool is_default) {
    return {.kind = choice.kind, .version = choice.version, .path = path, .is_default = is_default};
}

std::optional<std::int64_t> rough_size(const CudnnChoice& cudnn, const InstallSite& site) {
    const auto platform = archive_platform(site.machine.system);
    std::optional<std::int64_t> size;
    for (const CudnnArchive& row : site.tables.get<CudnnArchiveTable>().archives) {
        const bool is_like =
            row.platform == platform && row.cuda_major == cudnn.cuda_major && row.version <= cudnn.version;
        size = is_like && row.download.size ? row.download.size : size;
    }
    return size;
}

std::optional<std::int64_t> rough_size(const Version& cuda, const InstallSite& site) {
    std::optional<std::int64_t> size;
    for (const ToolkitInstaller& row : site.tables.get<InstallerTable>().runfiles) {
        const bool is_like = row.arch == arch_of(site.machine.system) && row.cuda <= cuda;
        size = is_like && row.download.size ? row.download.size : size;
    }
    return size;
}

} // namespace cudacheck
