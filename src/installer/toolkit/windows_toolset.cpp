#include "installer/toolkit/windows_steps.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/tables/visual_studio.hpp"
#include "installer/toolkit/parts.hpp"

#include <fmt/core.h>

namespace cudacheck::windows_steps {
namespace {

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

Words additions(const ToolsetHome& home) {
    Words words{"--add", std::string(home.studio.is_build_tools ? build_tools_workload : ide_workload)};
    if (home.is_side_by_side) {
        append(words, {"--add", home.row->component});
    }
    append(words, {"--includeRecommended", "--passive", "--norestart"});
    return words;
}

Action install_action(const ToolsetHome& home, const VisualStudioTable& table) {
    const std::string any = shell_value::anything;
    const std::string root =
        home.is_new ? fmt::format(R"(C:\Program Files{0}\Microsoft Visual Studio\{0}\{0})", any) : home.studio.path;
    const std::string toolset = home.is_new || home.is_side_by_side ? home.row->toolset.str() + "." + any : any;
    action::Run install{.needs_repository = true, .makes = join_path(root, "VC/Tools/MSVC/" + toolset + "/bin")};
    if (home.is_new) {
        install.words = {"winget",
                         "install",
                         "--id",
                         table.release(home.studio.version.major())->winget,
                         "--exact",
                         "--source",
                         "winget",
                         "--force",
                         "--accept-source-agreements",
                         "--override",
                         join(additions(home), " ") + " --wait"};
    } else {
        install.words = {join_path(studios_folder, "Installer/setup.exe"), "modify", "--installPath", home.studio.path};
        append(install.words, additions(home));
        install.wait = action::Run::Wait::ForWindow;
    }
    return Action(install).as_root().unless({Skip::When::Exists, {install.makes}});
}

Action prompt_action(const CompilerChoice& compiler, const ToolsetHome& home, const System& system) {
    const char* script =
        system.arch == CpuArch::Aarch64 ? "VC/Auxiliary/Build/vcvarsarm64.bat" : "VC/Auxiliary/Build/vcvars64.bat";
    Words words{"cmd", "/k", "call", join_path(home.studio.path, script)};
    if (home.is_side_by_side && compiler.version) {
        words.push_back("-vcvars_ver=" + compiler.version->series().str());
    }
    return run(words);
}

} // namespace

Steps install_toolset(const CompilerChoice& compiler, const InstallSite& site) {
    if (!compiler.path.empty()) {
        return {};
    }
    Step step = by_hand_step(
        {StepKind::InstallCompiler, name_of_toolset(compiler)}, "Install " + name_of_toolset(compiler),
        "In the Visual Studio Installer, add the C++ workload, and this toolset under Individual components.");
    if (const auto home = home_of(compiler, site)) {
        const bool names_toolset = home->is_new || home->is_side_by_side;
        const std::string what = "the C++ compiler" + (names_toolset ? " " + name_of_toolset(compiler) : "");
        step.title = home->is_new ? fmt::format("Install {} with {}", home->studio.name, what)
                                  : fmt::format("Add {} to {}", what, home->studio.name);
        step.actions = {install_action(*home, site.tables.get<VisualStudioTable>())};
        step.note = home->is_new ? "This needs winget, and accepts Microsoft's licence." : "Close Visual Studio first.";
    }
    step.actions.back().provides = {compiler_part(compiler, "", site.machine.default_compiler() == nullptr)};
    return {step};
}

Step open_prompt(const CompilerChoice& compiler, const InstallSite& site) {
    Step step = by_hand_step({StepKind::OpenPrompt, name_of_toolset(compiler)},
                             "Build from a developer prompt for " + name_of_toolset(compiler), "", false);
    step.actions.front().provides = {compiler_part(compiler, compiler.path, true)};
    const auto home = home_of(compiler, site);
    if (!home) {
        step.note = compiler.path.empty() ? toolset_advice(compiler, site)
                                          : fmt::format("Or give nvcc the option -ccbin \"{}\".", compiler.path);
        return step;
    }
    step.actions.push_back(prompt_action(compiler, *home, site.machine.system));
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
    return "Later, run nvcc from the x64 Native Tools Command Prompt.";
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
