#include "installer/toolkit/windows_steps.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/matrix/rules/windows.hpp"
#include "cudacheck/tables/windows_installer.hpp"

#include <fmt/core.h>

namespace cudacheck::windows_steps {
namespace {

constexpr const char* integration_title = "Copy CUDA's build rules into Visual Studio";

Action copy_msbuild_files(const std::string& toolkit, const std::string& folder) {
    const std::string files = join_path(toolkit, std::string(Toolkit::msbuild_folder) + "/") + shell_value::anything;
    return Action(action::CopyFile{files, folder, true}).as_root();
}

} // namespace

Step add_vs_integration(const remedy::AddVsIntegration& remedy) {
    const StepId id{StepKind::AddVsIntegration, remedy.toolkit.path};
    if (remedy.toolkit.path.empty() || remedy.folder.empty()) {
        return by_hand_step(
            id, integration_title,
            "They are in extras\\visual_studio_integration\\MSBuildExtensions below the toolkit, and belong in "
            "Visual Studio's BuildCustomizations folder. cudacheck doctor on that machine gives the command.");
    }
    const part::VsIntegration part{remedy.toolkit.version.value_or(Version()), remedy.folder};
    return {id,
            integration_title,
            {run_as_root({"New-Item", "-ItemType", "Directory", "-Force", remedy.folder}),
             copy_msbuild_files(remedy.toolkit.path, remedy.folder).providing(part)},
            "CUDA's project templates and Nsight come only from its installer: for those, run it again and "
            "choose Visual Studio Integration and Nsight VSE."};
}

Step add_vs_integration_where_possible(const Version& cuda, const std::string& toolkit,
                                       const std::vector<std::string>& folders) {
    Step step({StepKind::AddVsIntegration, toolkit},
              fmt::format("{}, since CUDA's installer leaves out the Build Tools", integration_title), {});
    for (const std::string& folder : folders) {
        step.actions.push_back(copy_msbuild_files(toolkit, folder)
                                   .unless({Skip::When::Missing, {folder}})
                                   .unless({Skip::When::Missing, {join_path(toolkit, Toolkit::msbuild_folder)}})
                                   .providing(part::VsIntegration{cuda, folder}));
    }
    return step;
}

Steps add_zlibwapi(const std::string& folder, const InstallSite& site) {
    const auto& table = site.tables.get<WindowsInstallerTable>();
    const std::string unpacked = "cudacheck-zlib";
    const action::CopyFile copy{fmt::format(R"({}\{}\zlibwapi.dll)", unpacked, table.zlibwapi_folder),
                                join_path(folder, "zlibwapi.dll")};
    return {download_step("Download zlibwapi.dll, which this cuDNN needs", {table.zlibwapi}, site),
            {{StepKind::InstallSystemPart, copy.to},
             "Copy zlibwapi.dll into " + folder,
             {run({"Expand-Archive", "-Force", table.zlibwapi.file, unpacked}),
              Action(copy).as_root(!is_inside(folder, site.machine.system.user.home)).providing(part::Zlib{}),
              run({"Remove-Item", "-Recurse", unpacked})}}};
}

Steps add_zlibwapi(const InstallSite& site) {
    const Cudnn* cudnn = cudnn_lacking_zlibwapi(site.machine, site.tables);
    const bool is_placed = cudnn != nullptr && is_windows_path(cudnn->path);
    return add_zlibwapi(is_placed ? cudnn->path : R"(C:\Windows\System32)", site);
}

Step extend_watchdog(const remedy::ExtendWatchdog& remedy, const InstallSite& site) {
    const auto set_delay = [](int seconds) {
        return Words{"reg.exe",   "add",      R"(HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers)",
                     "/v",        "TdrDelay", "/t",
                     "REG_DWORD", "/d",       std::to_string(seconds),
                     "/f"};
    };
    const Fact<int>& before = site.machine.windows.watchdog_seconds;
    const action::Run set{.words = set_delay(remedy.seconds),
                          .undo = before.is_present() ? set_delay(*before) : Words()};
    return then_restart({{StepKind::AdjustDriver, "watchdog"},
                         fmt::format("Let kernels run for {} seconds", remedy.seconds),
                         {Action(set).as_root()},
                         "The screen stands still while such a kernel runs."});
}

} // namespace cudacheck::windows_steps
