#include "installer/archive.hpp"
#include "installer/methods.hpp"
#include "installer/shell.hpp"
#include "installer/windows_steps.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/matrix/rules/windows.hpp"
#include "cudacheck/tables/installers.hpp"
#include "cudacheck/tables/windows_installer.hpp"
#include "installer/places.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using shell::quote_powershell;

std::string default_windows_folder(const Version& cuda) {
    return R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v)" + cuda.series().str();
}

Steps compiler_steps(const ToolkitChoice& toolkit, const InstallSite& site) {
    if (!toolkit.compiler) {
        return {};
    }
    Steps steps = windows_steps::install_toolset(*toolkit.compiler, site);
    if (!steps.empty()) {
        steps.back().note += " " + windows_steps::toolset_advice(*toolkit.compiler, site);
    }
    return steps;
}

/// Only a person can leave a terminal whose `cl.exe` the toolkit refuses.
Steps prompt_steps(const ToolkitChoice& toolkit, const InstallSite& site) {
    if (!toolkit.compiler || site.machine.default_compiler() == nullptr) {
        return {};
    }
    return {windows_steps::open_prompt(*toolkit.compiler, site)};
}

Steps integration_steps(const ToolkitChoice& toolkit, const std::string& folder, const InstallSite& site) {
    if (!toolkit.installed || (toolkit.compiler && toolkit.compiler->path.empty())) {
        std::vector<std::string> folders = windows_steps::msbuild_folders(toolkit.compiler, site);
        for (const VisualStudio& studio : site.machine.windows.studios) {
            if (toolkit.installed && has(studio.cuda_integrations, toolkit.version.series())) {
                std::erase(folders, studio.build_customizations);
            }
        }
        return folders.empty() ? Steps{} : Steps{windows_steps::add_vs_integration_where_possible(folder, folders)};
    }
    const VisualStudio* studio = studio_lacking_integration(site.machine, *toolkit.installed, site.tables);
    if (studio == nullptr || !toolkit.installed->has_msbuild_files.is(true)) {
        return {};
    }
    return {windows_steps::add_vs_integration({*toolkit.installed, studio->build_customizations})};
}

Steps installer_steps(const Version& cuda, const InstallSite& site) {
    const CpuArch arch = arch_of(site.machine.system);
    const ToolkitInstaller* installer = site.tables.get<InstallerTable>().exe(cuda, arch);
    const std::vector<std::string> parts = site.tables.get<WindowsInstallerTable>().parts_of(cuda);
    // Given no parts, the installer would install them all, and its driver too.
    if (installer == nullptr || parts.empty()) {
        throw InputError(fmt::format("the tables have no Windows installer of CUDA {}", cuda.str()));
    }
    const Download& download = installer->download;
    // Its failures are negative numbers.
    const std::string script = fmt::format(
        "if ((Start-Process {} -ArgumentList '-s -n {}' -Wait -PassThru).ExitCode -lt 0 -or -not (Test-Path {})) "
        "{{ throw 'CUDA was not installed.' }}",
        quote_powershell(".\\" + download.file), join(parts, " "),
        quote_powershell(join_path(default_windows_folder(cuda), "bin/nvcc.exe")));
    Step step{.title = fmt::format("Install CUDA {}, leaving the driver as it is", cuda.str()),
              .commands = {shell::powershell(script)},
              .root = true,
              .licence = true,
              .note =
                  "It shows nothing for several minutes. Close Visual Studio, and let Windows Update finish first."};
    if (!places::toolkit_prefix(site.options).empty()) {
        step.note += " It chooses its own folder: --prefix needs --method archive.";
    }
    return {shell::download_step("Download the installer of CUDA " + cuda.str(), {download}, site), step};
}

Steps cudnn_steps(const CudnnChoice& cudnn, const Version& cuda, const std::string& folder, const InstallSite& site) {
    const bool as_root = !is_inside(folder, site.machine.system.user.home);
    Steps steps = cudnn_archive_steps(cudnn, cuda, folder, as_root, site);
    if (const Cudnn* hidden = cudnn.installed ? cudnn_off_path(site.machine) : nullptr) {
        steps.push_back(shell::environment_step({{.variable = "PATH", .prepend = {hidden->path}}}, {}, site));
    }
    if (cudnn.installed && cudnn_lacking_zlibwapi(site.machine, site.tables) != nullptr) {
        append(steps, windows_steps::add_zlibwapi(site));
    } else if (!cudnn.installed && needs_zlibwapi(cudnn.version, site.tables) &&
               !site.machine.windows.zlibwapi.is_present()) {
        append(steps, windows_steps::add_zlibwapi(join_path(folder, "bin"), site));
    }
    return steps;
}

/// A new installer sets the machine's `CUDA_PATH` itself, which one of the user's own would hide from the next.
Step exe_environment(const ToolkitChoice& toolkit, const std::string& folder, const InstallSite& site) {
    std::vector<Variable> variables;
    const auto names_another = [&](const char* name) {
        return !same_path(site.machine.variable(name).value_or(folder), folder);
    };
    if (toolkit.installed && names_another("CUDA_PATH")) {
        variables.push_back({"CUDA_PATH", folder});
    }
    if (names_another("CUDA_HOME")) {
        variables.push_back({"CUDA_HOME", folder});
    }
    const auto folders = windows_toolkit_folders(folder, toolkit.version, site.machine.system);
    return shell::environment_step({{.variable = "PATH", .prepend = folders}}, variables, site);
}

} // namespace

Steps exe_steps(const Selection& selection, const InstallSite& site) {
    if (!selection.toolkit) {
        return {};
    }
    const ToolkitChoice& toolkit = *selection.toolkit;
    const std::string folder = toolkit.installed ? toolkit.installed->path : default_windows_folder(toolkit.version);
    Steps steps = compiler_steps(toolkit, site);
    if (!toolkit.installed) {
        append(steps, installer_steps(toolkit.version, site));
    }
    append(steps, integration_steps(toolkit, folder, site));
    if (selection.cudnn) {
        append(steps, cudnn_steps(*selection.cudnn, toolkit.version, folder, site));
    }
    if (!toolkit.installed || !toolkit.installed->active || toolkit.installed->loadable.is(false)) {
        steps.push_back(exe_environment(toolkit, folder, site));
    }
    append(steps, prompt_steps(toolkit, site));
    return steps;
}

} // namespace cudacheck
