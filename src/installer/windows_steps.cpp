#include "installer/windows_steps.hpp"

#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/matrix/rules/windows.hpp"
#include "cudacheck/tables/windows_installer.hpp"
#include "installer/own_folder.hpp"

#include <fmt/core.h>

namespace cudacheck::windows_steps {
namespace {

using shell::quote_powershell;

std::string msbuild_files(const std::string& toolkit) {
    return quote_powershell(join_path(toolkit, std::string(Toolkit::msbuild_folder) + "/*"));
}

std::string copy_msbuild_files(const std::string& toolkit, const std::string& folder) {
    // Were the folder missing, each file would be copied to its name.
    return fmt::format("New-Item -ItemType Directory -Force {1} | Out-Null; Copy-Item -Force {0} {1}",
                       msbuild_files(toolkit), quote_powershell(folder));
}

} // namespace

Step add_vs_integration(const remedy::AddVsIntegration& remedy) {
    if (remedy.toolkit.path.empty() || remedy.folder.empty()) {
        return {.title = "Copy CUDA's MSBuild files into Visual Studio",
                .root = true,
                .manual = true,
                .note =
                    "They are in extras\\visual_studio_integration\\MSBuildExtensions below the toolkit, and belong in "
                    "Visual Studio's BuildCustomizations folder. cudacheck doctor on that machine gives the command."};
    }
    return {.title = "Copy CUDA's MSBuild files into Visual Studio",
            .commands = {shell::powershell(copy_msbuild_files(remedy.toolkit.path, remedy.folder))},
            .root = true,
            .note = "CUDA's project templates and Nsight come only from its installer: for those, run it again and "
                    "choose Visual Studio Integration and Nsight VSE."};
}

Step add_vs_integration_where_possible(const std::string& toolkit, const std::vector<std::string>& folders) {
    Step step{.title = "Copy CUDA's MSBuild files into Visual Studio",
              .root = true,
              .note = "CUDA's installer leaves out the Build Tools, and whatever is installed after it."};
    for (const std::string& folder : folders) {
        step.commands.push_back(
            shell::powershell(fmt::format("if ((Test-Path {0}) -and (Test-Path {1})) {{ Copy-Item -Force {0} {1} }}",
                                          msbuild_files(toolkit), quote_powershell(folder))));
    }
    return step;
}

Steps add_zlibwapi(const std::string& folder, const InstallSite& site) {
    const auto& table = site.tables.get<WindowsInstallerTable>();
    const std::string& home = site.machine.system.user.home;
    const std::string target = join_path(folder, "zlibwapi.dll");
    const std::string script = fmt::format(
        R"(Expand-Archive -Force {0} '{3}'; Copy-Item -Force '{3}\{1}\zlibwapi.dll' {2}; )"
        "Remove-Item -Recurse -Force '{3}'",
        quote_powershell(table.zlibwapi.file), table.zlibwapi_folder, quote_powershell(target), unpack_folder);
    return {shell::download_step("Download zlibwapi.dll", {table.zlibwapi}, site),
            {.title = "Copy zlibwapi.dll into " + folder,
             .commands = {shell::powershell(script)},
             .root = !is_inside(folder, home),
             .edits = {target}}};
}

Steps add_zlibwapi(const InstallSite& site) {
    const Cudnn* cudnn = cudnn_lacking_zlibwapi(site.machine, site.tables);
    const bool is_placed = cudnn != nullptr && is_windows_path(cudnn->path);
    return add_zlibwapi(is_placed ? cudnn->path : R"(C:\Windows\System32)", site);
}

Step extend_watchdog(const remedy::ExtendWatchdog& remedy, const InstallSite& site) {
    const auto set_delay = [](int seconds) {
        return fmt::format(
            R"(reg.exe add "HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers" /v TdrDelay /t REG_DWORD /d {} /f)",
            seconds);
    };
    Step step{.title = fmt::format("Let kernels run for {} seconds", remedy.seconds),
              .commands = {set_delay(remedy.seconds)},
              .root = true,
              .reboot = true,
              .note = "The screen stands still while such a kernel runs."};
    if (const Fact<int>& before = site.machine.windows.watchdog_seconds; before.is_present()) {
        step.undo = {set_delay(*before)};
    }
    return step;
}

} // namespace cudacheck::windows_steps
