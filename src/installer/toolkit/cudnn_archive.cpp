#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/tables/archives.hpp"
#include "installer/places.hpp"
#include "installer/toolkit/archive.hpp"
#include "installer/toolkit/parts.hpp"

#include <fmt/core.h>

namespace cudacheck {

std::string cudnn_title(const CudnnChoice& cudnn) {
    return fmt::format("cuDNN {} for CUDA {}, NVIDIA's library for neural networks", cudnn.version.str(),
                       cudnn.cuda_major);
}

Steps cudnn_archive_steps(const CudnnChoice& cudnn, const Version& cuda, const std::string& toolkit_folder,
                          bool as_root, const InstallSite& site) {
    if (cudnn.installed) {
        return {};
    }
    const System& system = site.machine.system;
    const CudnnArchive* archive = site.tables.get<CudnnArchiveTable>().find(cudnn.version, cuda.major(), system);
    if (archive == nullptr) {
        throw InputError(fmt::format("the tables have no archive of cuDNN {} for CUDA {} on this system",
                                     cudnn.version.str(), cuda.major()));
    }
    const action::CopyCudnn copy{.archive = archive->download.file,
                                 .version = cudnn.version,
                                 .folder = toolkit_folder,
                                 // Only a toolkit's folder is given with a whole version.
                                 .into_toolkit = cuda.size() > 1,
                                 .replaces = any_of(site.machine.cudnns, [&](const Cudnn& other) {
                                     return is_inside(other.path, toolkit_folder);
                                 })};
    const std::string libraries = places::below(system, toolkit_folder, system.is_windows() ? "bin" : "lib64");
    return {download_step("Download " + cudnn_title(cudnn), {archive->download}, site),
            {{StepKind::InstallCudnn, cudnn.version.str()},
             "Copy cuDNN into " + toolkit_folder,
             {Action(copy)
                  .as_root(as_root)
                  .needing(Consent::Licence)
                  .providing(cudnn_part(cudnn, libraries, Origin::Archive))}}};
}

} // namespace cudacheck
