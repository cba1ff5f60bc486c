#include "installer/toolkit/archive.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/matrix/rules/windows.hpp"
#include "cudacheck/tables/archives.hpp"
#include "installer/environment/variables.hpp"
#include "installer/methods.hpp"
#include "installer/places.hpp"
#include "installer/toolkit/parts.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using places::below;

std::string default_folder(const System& system, const std::string& name) {
    return places::in_home(system, (system.is_windows() ? "AppData/Local/Programs/" : ".local/opt/") + name);
}

Steps toolkit_archive_steps(const Version& version, const std::string& folder, const InstallSite& site) {
    const System& system = site.machine.system;
    const ToolkitArchives* release = site.tables.get<ToolkitArchiveTable>().find(version, system);
    if (release == nullptr) {
        throw InputError(fmt::format("the tables have no archives of CUDA {} for this system", version.str()));
    }
    action::UnpackToolkit unpack{.folder = folder};
    for (const Download& component : release->components) {
        unpack.archives.push_back(component.file);
    }
    return {
        own_folder_step({folder, "CUDA " + version.str()}, false, site),
        download_step(fmt::format("Download the components of CUDA {}", version.str()), release->components, site),
        {{StepKind::InstallToolkit, version.str()},
         fmt::format("Unpack CUDA {} into {}", version.str(), folder),
         {Action(unpack).needing(Consent::Licence).providing(toolkit_part(version, folder, Origin::Archive, system))},
         system.is_windows() ? "" : "tar needs the xz program."}};
}

Step toolkit_environment(const Version& version, const std::string& folder, const InstallSite& site) {
    const System& system = site.machine.system;
    if (system.is_windows()) {
        remedy::EditSearchPath path{.variable = "PATH"};
        for (const std::string& place : windows_toolkit_folders("", version, system)) {
            path.prepend.push_back(below(system, folder, place));
        }
        return lasting_variables_step({{path}, {{"CUDA_PATH", folder}}}, site);
    }
    return lasting_variables_step({{{.variable = "PATH", .prepend = {below(system, folder, "bin")}},
                                    {.variable = "LD_LIBRARY_PATH", .prepend = {below(system, folder, "lib64")}}},
                                   {{"CUDA_HOME", folder}}},
                                  site);
}

/// For a cuDNN that lies apart from its toolkit.
Step cudnn_environment(const std::string& folder, const InstallSite& site) {
    const System& system = site.machine.system;
    const auto entry = [&](const char* variable, std::string_view place) {
        return remedy::EditSearchPath{.variable = variable, .prepend = {below(system, folder, place)}};
    };
    const std::vector paths =
        system.is_windows()
            ? std::vector{entry("PATH", "bin")}
            : std::vector{entry("LD_LIBRARY_PATH", "lib64"), entry("LIBRARY_PATH", "lib64"), entry("CPATH", "include")};
    return lasting_variables_step({paths, {{"CUDNN_PATH", folder}}}, site, "cudnn");
}

} // namespace

Steps archive_steps(const Selection& selection, const InstallSite& site) {
    const System& system = site.machine.system;
    const std::string prefix = places::toolkit_prefix(site.options);
    const auto folder_for = [&](const std::string& name) {
        return prefix.empty() ? default_folder(system, name) : prefix;
    };
    if (const char* separator = system.is_windows() ? ";" : ":"; contains(prefix, separator)) {
        throw InputError(fmt::format("--prefix cannot hold '{}', which separates the entries of PATH", separator));
    }
    Steps steps = selected_compiler_steps(selection, site);
    if (selection.adds_toolkit()) {
        const Version& cuda = selection.toolkit->version;
        const std::string folder = folder_for("cuda-" + cuda.series().str());
        append(steps, toolkit_archive_steps(cuda, folder, site));
        if (selection.cudnn) {
            append(steps, cudnn_archive_steps(*selection.cudnn, cuda, folder, false, site));
        }
        steps.push_back(toolkit_environment(cuda, folder, site));
    } else if (selection.adds_cudnn()) {
        const CudnnChoice& cudnn = *selection.cudnn;
        const std::string folder =
            folder_for(fmt::format("cudnn-{}-cuda{}", cudnn.version.series().str(), cudnn.cuda_major));
        // The prefix of an earlier install takes cuDNN beside its toolkit.
        if (!selection.toolkit || !places::is_same_folder(system, folder, selection.toolkit->installed->path)) {
            const std::string content = fmt::format("cuDNN {} for CUDA {}", cudnn.version.str(), cudnn.cuda_major);
            steps.push_back(own_folder_step({folder, content}, false, site));
        }
        append(steps, cudnn_archive_steps(cudnn, {cudnn.cuda_major}, folder, false, site));
        steps.push_back(cudnn_environment(folder, site));
    }
    return steps;
}

} // namespace cudacheck
