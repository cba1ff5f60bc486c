#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/matrix/rules/package_sources.hpp"
#include "cudacheck/tables/installers.hpp"
#include "installer/environment/variables.hpp"
#include "installer/methods.hpp"
#include "installer/places.hpp"
#include "installer/toolkit/archive.hpp"
#include "installer/toolkit/parts.hpp"
#include "installer/toolkit/system_packages.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

bool needs_root(const std::string& folder, const User& user) {
    const bool in_home = folder.starts_with("~/") || (!user.home.empty() && is_inside(folder, user.home));
    return !in_home && !user.lacks_root();
}

Step install_step(const Version& cuda, const Download& runfile, const std::string& folder, const InstallSite& site) {
    const System& system = site.machine.system;
    // A shell leaves a `~` after `=` as it is.
    const std::string place = folder.starts_with("~/") ? shell_value::home + folder.substr(1) : folder;
    // The installer's compiler test knows only the default gcc, and /tmp is often too small for it.
    const Action install = run({"sh", runfile.file, "--silent", "--toolkit", "--toolkitpath=" + place, "--override",
                                std::string("--tmpdir=") + shell_value::working_folder});
    return {{StepKind::InstallToolkit, cuda.str()},
            fmt::format("Install CUDA {} into {}", cuda.str(), folder),
            {install.as_root(needs_root(folder, system.user))
                 .needing(Consent::Licence)
                 .providing(toolkit_part(cuda, folder, Origin::Runfile, system))},
            fmt::format("It installs no driver. To remove it, run {}/bin/cuda-uninstaller.", folder)};
}

/// Another toolkit of the series keeps the usual folder.
std::string runfile_folder(const Version& cuda, const InstallSite& site) {
    if (std::string prefix = places::toolkit_prefix(site.options); !prefix.empty()) {
        return prefix;
    }
    const std::string usual = usual_toolkit_folder(cuda);
    const bool is_taken = any_of(site.machine.toolkits, [&](const Toolkit& one) { return same_path(one.path, usual); });
    return is_taken ? fmt::format("{}.{}", usual, cuda.patch()) : usual;
}

Steps toolkit_runfile_steps(const Selection& selection, const InstallSite& site) {
    const Version& cuda = selection.toolkit->version;
    const ToolkitInstaller* runfile = site.tables.get<InstallerTable>().runfile(cuda, arch_of(site.machine.system));
    if (runfile == nullptr) {
        throw InputError(fmt::format("the tables have no runfile of CUDA {} for this system", cuda.str()));
    }
    const std::string folder = runfile_folder(cuda, site);
    const Step install = install_step(cuda, runfile->download, folder, site);

    Steps steps{own_folder_step({folder, "CUDA " + cuda.str()}, install.needs_root(), site),
                download_step("Download CUDA " + cuda.str(), {runfile->download}, site), install};
    if (selection.cudnn) {
        append(steps, cudnn_archive_steps(*selection.cudnn, cuda, folder, install.needs_root(), site));
    }
    if (install.needs_root()) {
        append(steps, {loader_path_step(folder, "cuda-" + cuda.series().str()), toolkit_path_step(folder, site)});
    } else {
        steps.push_back(lasting_variables_step({{{.variable = "PATH", .prepend = {folder + "/bin"}},
                                                 {.variable = "LD_LIBRARY_PATH", .prepend = {folder + "/lib64"}}},
                                                {{"CUDA_HOME", folder}}},
                                               site));
    }
    return steps;
}

} // namespace

Steps runfile_steps(const Selection& selection, const InstallSite& site) {
    Steps steps = selected_compiler_steps(selection, site);
    append(steps,
           selection.adds_toolkit() ? toolkit_runfile_steps(selection, site) : system_cudnn_steps(selection, "", site));
    return steps;
}

} // namespace cudacheck
