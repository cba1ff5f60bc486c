#include "installer/archive.hpp"
#include "installer/methods.hpp"
#include "installer/shell.hpp"
#include "installer/system_packages.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/matrix/rules/package_sources.hpp"
#include "cudacheck/tables/installers.hpp"
#include "installer/own_folder.hpp"
#include "installer/places.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

bool needs_root(const std::string& folder, const User& user) {
    const bool in_home = folder.starts_with("~/") || (!user.home.empty() && is_inside(folder, user.home));
    return !in_home && !user.lacks_root();
}

/// A shell leaves a `~` after `=` as it is.
std::string folder_option(const std::string& folder) {
    return "--toolkitpath=" +
           (folder.starts_with("~/") ? "\"$HOME\"" + shell::quote(folder.substr(1)) : shell::quote(folder));
}

Step install_step(const Version& cuda, const Download& runfile, const std::string& folder, const InstallSite& site) {
    const System& system = site.machine.system;
    // The installer's compiler test knows only the default gcc, and /tmp is often too small for it.
    const std::string line =
        fmt::format(R"(sh {} --silent --toolkit {} --override --tmpdir="$PWD")", runfile.file, folder_option(folder));
    const bool root = needs_root(folder, system.user);
    return {.title = fmt::format("Install CUDA {} into {}", cuda.str(), folder),
            .commands = {root ? shell::as_root(system, line) : line},
            .root = root,
            .licence = true,
            .note = fmt::format("It installs no driver. To remove it, run {}/bin/cuda-uninstaller.", folder)};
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

    Steps steps{own_folder_step({folder, "CUDA " + cuda.str()}, install.root, site.machine.system),
                shell::download_step("Download CUDA " + cuda.str(), {runfile->download}, site), install};
    if (selection.cudnn) {
        append(steps, cudnn_archive_steps(*selection.cudnn, cuda, folder, install.root, site));
    }
    if (install.root) {
        append(steps, {loader_path_step(folder, "cuda-" + cuda.series().str(), site), toolkit_path_step(folder, site)});
    } else {
        steps.push_back(shell::environment_step({{.variable = "PATH", .prepend = {folder + "/bin"}},
                                                 {.variable = "LD_LIBRARY_PATH", .prepend = {folder + "/lib64"}}},
                                                {{"CUDA_HOME", folder}}, site));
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
