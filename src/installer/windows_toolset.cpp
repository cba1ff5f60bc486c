#include "installer/shell.hpp"
#include "installer/windows_steps.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/tables/visual_studio.hpp"

#include <fmt/core.h>

namespace cudacheck::windows_steps {
namespace {

using shell::quote_powershell;

constexpr std::string_view studios_folder = R"(C:\Program Files (x86)\Microsoft Visual Studio)";
constexpr std::string_view build_tools_workload = "Microsoft.VisualStudio.Workload.VCTools";
constexpr std::string_view ide_workload = "Microsoft.VisualStudio.Workload.NativeDesktop";

/// Where a toolset is, or will be once it is installed.
struct ToolsetHome {
    VisualStudio studio;
    /// Null for one that is installed already, or that the table lacks.
    const MsvcToolset* row = nullptr;
    bool is_new = false;
    /// The workload alone does not bring it, and prompts must be told to use it.
    bool is_side_by_side = false;
};

VisualStudio new_build_tools(const MsvcToolset& row, const VisualStudioTable& table) {
    const VisualStudioRelease& release = *table.release(row.studio.major());
    return {.name = fmt::format("Visual Studio Build Tools {}", release.year),
            .version = row.studio,
            .path = join_path(studios_folder, release.folder + "/BuildTools"),
            .is_build_tools = true};
}

ToolsetHome future_home(const MsvcToolset& row, const InstallSite& site) {
    for (const VisualStudio& studio : site.machine.windows.studios) {
        const bool is_own = studio.version.major() == row.studio.major();
        // One that is no newer than the toolset has no component for it, and its workload brings one that fits too.
        if (is_own && !studio.default_toolset && (row.is_default || studio.version.series() <= row.studio)) {
            return {studio, &row};
        }
        if (has(row.offered_in, studio.version.major()) && studio.version >= row.studio) {
            return {studio, &row, false, true};
        }
    }
    return {new_build_tools(row, site.tables.get<VisualStudioTable>()), &row, true, !row.is_default};
}

std::optional<ToolsetHome> home_of(const CompilerChoice& compiler, const InstallSite& site) {
    if (!compiler.path.empty()) {
        const VisualStudio* studio = site.machine.windows.studio_of(compiler.path);
        if (studio == nullptr) {
            return std::nullopt;
        }
        const bool is_default =
            !compiler.version || studio->default_toolset.value_or(Version()).starts_with(*compiler.version);
        return ToolsetHome{.studio = *studio, .is_side_by_side = !is_default};
    }
    const auto& table = site.tables.get<VisualStudioTable>();
    const MsvcToolset* row = nullptr;
    for (const MsvcToolset& candidate : table.toolsets) {
        if (compiler.version ? candidate.toolset == compiler.version->series() : candidate.is_default) {
            row = &candidate;
        }
    }
    return row != nullptr ? std::optional(future_home(*row, site)) : std::nullopt;
}

std::string name_of_toolset(const CompilerChoice& compiler) {
    return compiler.version ? "MSVC " + compiler.version->series().str() : "MSVC";
}

std::string additions(const ToolsetHome& home) {
    return fmt::format("--add {}{} --includeRecommended --passive --norestart",
                       home.studio.is_build_tools ? build_tools_workload : ide_workload,
                       home.is_side_by_side ? " --add " + home.row->component : "");
}

/// Both installers also report a pending restart as a failure, so only the compiler's presence is believed.
std::string install_line(const ToolsetHome& home, const VisualStudioTable& table) {
    const std::string root = home.is_new ? R"(C:\Program Files*\Microsoft Visual Studio\*\*)" : home.studio.path;
    const std::string toolset = home.is_new || home.is_side_by_side ? home.row->toolset.str() + ".*" : "*";
    const std::string is_missing =
        fmt::format("-not (Test-Path {})", quote_powershell(join_path(root, "VC/Tools/MSVC/" + toolset + "/bin")));
    // setup.exe has windows of its own, and PowerShell waits for it only in a pipeline.
    const std::string install =
        home.is_new ? fmt::format("winget install --id {} --exact --source winget --force --accept-source-agreements "
                                  "--override '{} --wait'",
                                  table.release(home.studio.version.major())->winget, additions(home))
                    : fmt::format("& {} modify --installPath {} {} | Out-Null",
                                  quote_powershell(join_path(studios_folder, "Installer/setup.exe")),
                                  quote_powershell(home.studio.path), additions(home));
    return shell::powershell(
        fmt::format("if ({0}) {{ {1}; if ({0}) {{ throw 'The compiler was not installed.' }} }}", is_missing, install));
}

std::string prompt_line(const CompilerChoice& compiler, const ToolsetHome& home, const System& system) {
    const std::string script =
        join_path(home.studio.path, system.arch == CpuArch::Aarch64 ? "VC/Auxiliary/Build/vcvarsarm64.bat"
                                                                    : "VC/Auxiliary/Build/vcvars64.bat");
    if (!home.is_side_by_side || !compiler.version) {
        return shell::command(system, {"cmd", "/k", "call", script});
    }
    // Unquoted, PowerShell splits the option at its dot; quoted for cmd, the script does not know it.
    return shell::powershell(
        fmt::format("cmd /k call {} '-vcvars_ver={}'", quote_powershell(script), compiler.version->series().str()));
}

} // namespace

Steps install_toolset(const CompilerChoice& compiler, const InstallSite& site) {
    if (!compiler.path.empty()) {
        return {};
    }
    const auto home = home_of(compiler, site);
    if (!home) {
        return {{.title = "Install " + name_of_toolset(compiler),
                 .root = true,
                 .manual = true,
                 .note = "In the Visual Studio Installer, add the C++ workload, and this toolset under Individual "
                         "components."}};
    }
    const bool names_toolset = home->is_new || home->is_side_by_side;
    const std::string what = names_toolset ? "the C++ workload and " + name_of_toolset(compiler) : "the C++ workload";
    return {
        {.title = home->is_new ? fmt::format("Install {} with {}", home->studio.name, what)
                               : fmt::format("Add {} to {}", what, home->studio.name),
         .commands = {install_line(*home, site.tables.get<VisualStudioTable>())},
         .root = true,
         .needs_repository = true,
         .note = home->is_new ? "This needs winget, and accepts Microsoft's licence." : "Close Visual Studio first."}};
}

Step open_prompt(const CompilerChoice& compiler, const InstallSite& site) {
    Step step{.title = "Build from a developer prompt for " + name_of_toolset(compiler), .manual = true};
    const auto home = home_of(compiler, site);
    if (!home) {
        step.note = compiler.path.empty() ? toolset_advice(compiler, site)
                                          : fmt::format("Or give nvcc the option -ccbin \"{}\".", compiler.path);
        return step;
    }
    step.commands = {prompt_line(compiler, *home, site.machine.system)};
    if (home->is_side_by_side && compiler.version) {
        step.note = fmt::format("For CMake's Visual Studio generators add -T version={}; for Python extensions set "
                                "DISTUTILS_USE_SDK=1 in that prompt.",
                                compiler.version->series().str());
    }
    return step;
}

Steps use_toolset(const CompilerChoice& compiler, const InstallSite& site) {
    Steps steps = install_toolset(compiler, site);
    steps.push_back(open_prompt(compiler, site));
    return steps;
}

std::string toolset_advice(const CompilerChoice& compiler, const InstallSite& site) {
    const auto home = home_of(compiler, site);
    if (home && home->is_side_by_side && compiler.version) {
        return fmt::format(
            "MSVC {0} will not be the default: build from a prompt made by vcvars64.bat -vcvars_ver={0}.",
            compiler.version->series().str());
    }
    return "Run nvcc from the x64 Native Tools Command Prompt.";
}

std::vector<std::string> msbuild_folders(const std::optional<CompilerChoice>& compiler, const InstallSite& site) {
    std::vector<std::string> folders;
    for (const VisualStudio& studio : site.machine.windows.studios) {
        if (!studio.build_customizations.empty()) {
            folders.push_back(studio.build_customizations);
        }
    }
    if (const auto home = compiler ? home_of(*compiler, site) : std::nullopt) {
        if (home->studio.build_customizations.empty()) {
            folders.push_back(join_path(home->studio.msbuild_targets(), "BuildCustomizations"));
        }
    }
    return folders;
}

} // namespace cudacheck::windows_steps
