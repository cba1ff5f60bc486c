#include "cudacheck/core/result.hpp"
#include "cudacheck/installer/installer.hpp"
#include "cudacheck/tables/windows_installer.hpp"
#include "support/user_site.hpp"
#include "support/windows_machine.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

class ExeMethod : public UserSite {
protected:
    ExeMethod() {
        machine = sound_windows_machine();
        selection.toolkit = ToolkitChoice{v("12.1.66"), machine.toolkits.items[0]};
    }

    Steps steps() const { return steps_for(selection, {machine, options, embedded_tables()}); }

    std::vector<std::string> titles() const {
        std::vector<std::string> all;
        for (const Step& step : steps()) {
            all.push_back(step.title);
        }
        return all;
    }

    void start_from_nothing(const char* cuda, const char* toolset) {
        machine.system = std::exchange(machine, Machine()).system;
        selection.toolkit = {.version = v(cuda), .compiler = CompilerChoice{CompilerKind::Msvc, v(toolset)}};
    }

    Selection selection{.method = Method::Exe};
};

TEST_F(ExeMethod, AMachineThatNeedsNothingGetsNoSteps) {
    selection.cudnn = CudnnChoice{v("8.8.1"), 12, true};
    EXPECT_THAT(steps(), IsEmpty());
}

TEST_F(ExeMethod, VisualStudioComesFirstAndTheDriverIsNeverInstalled) {
    start_from_nothing("12.1.0", "14.39");
    selection.cudnn = CudnnChoice{v("8.8.1.3"), 12};
    EXPECT_THAT(titles(), ElementsAre(HasSubstr("Build Tools 2022"), StartsWith("Download"), StartsWith("Install CUDA"),
                                      HasSubstr("build rules"), StartsWith("Download cuDNN"), StartsWith("Copy cuDNN"),
                                      StartsWith("Download zlibwapi"), StartsWith("Copy zlibwapi"), HasSubstr("PATH")));
    EXPECT_THAT(commands_of(steps()),
                AllOf(HasSubstr("VC.14.39.17.9.x86.x64"), HasSubstr("-s -n nvcc_12.1 "),
                      HasSubstr("visual_studio_integration_12.1"),
                      HasSubstr(R"(2022\BuildTools\MSBuild\Microsoft\VC\v170\BuildCustomizations)"),
                      Not(HasSubstr("Display.Driver")), Not(HasSubstr("setx"))));
    EXPECT_TRUE(steps()[2].needs_root() && steps()[2].needs(Consent::Licence));
}

TEST_F(ExeMethod, Cuda13GetsItsDllFolderAndAPlainWorkload) {
    start_from_nothing("13.0.2", "14.44");
    selection.cudnn = CudnnChoice{v("9.14.0.64"), 13};
    EXPECT_THAT(commands_of(steps()),
                AllOf(HasSubstr(R"(v13.0\bin\x64)"), Not(HasSubstr("Component.VC")), Not(HasSubstr("zlibwapi"))));
}

TEST_F(ExeMethod, AToolsetIsAddedToTheVisualStudioThatOffersIt) {
    machine.compilers.items[0].is_default = false;
    machine.windows.studios.items[0].version = v("17.14.36015.10");
    selection.toolkit->compiler = CompilerChoice{CompilerKind::Msvc, v("14.39")};
    EXPECT_THAT(scripted(steps().at(0)).all_commands().at(0),
                AllOf(HasSubstr("modify --installPath '" + community_2022 + "'"), HasSubstr("Workload.NativeDesktop"),
                      HasSubstr("VC.14.39.17.9")));
    machine.windows.studios.items[0].version = v("18.0.11201.18");
    EXPECT_THAT(scripted(steps().at(0)).all_commands().at(0),
                HasSubstr("winget install --id Microsoft.VisualStudio.2022.BuildTools"));
}

TEST_F(ExeMethod, AnOlderVisualStudioWithoutCppGetsOnlyTheWorkload) {
    machine.compilers.items.clear();
    machine.windows.studios.items[0].default_toolset.reset();
    selection.toolkit->compiler = CompilerChoice{CompilerKind::Msvc, v("14.39")};
    EXPECT_THAT(scripted(steps().at(0)).all_commands().at(0),
                AllOf(HasSubstr("Workload.NativeDesktop"), Not(HasSubstr("Component.VC"))));
}

TEST_F(ExeMethod, AToolsetThatTheTableLacksIsAManualStep) {
    start_from_nothing("12.1.0", "14.31");
    EXPECT_TRUE(steps().at(0).is_manual());
    EXPECT_THAT(scripted(steps().at(0)).all_commands(), IsEmpty());
}

TEST_F(ExeMethod, APromptIsLeftToAPersonSinceItStaysOpen) {
    selection.toolkit->compiler =
        CompilerChoice{CompilerKind::Msvc, v("14.29"), toolset_in_community("14.29.30133").path};
    ASSERT_EQ(steps().size(), 1U);
    EXPECT_TRUE(steps()[0].is_manual());
    EXPECT_THAT(scripted(steps()[0]).all_commands().at(0), HasSubstr("vcvars64.bat' '-vcvars_ver=14.29'"));
}

TEST_F(ExeMethod, WhatAnInstalledToolkitAndCudnnLackIsAdded) {
    machine.windows.studios.items[0].cuda_integrations.items.clear();
    machine.windows.zlibwapi = Fact<std::string>::absent();
    selection.cudnn = CudnnChoice{v("8.8.1"), 12, true};
    EXPECT_THAT(titles(), ElementsAre(HasSubstr("build rules"), StartsWith("Download zlibwapi.dll"),
                                      "Copy zlibwapi.dll into " + cuda_12_1 + "\\bin"));
}

TEST(WindowsInstallerParts, FollowTheRelease) {
    const auto& table = embedded_tables().get<WindowsInstallerTable>();
    EXPECT_THAT(table.parts_of(v("11.2.2")), AllOf(Contains("nvcc_11.2"), Not(Contains("thrust_11.2"))));
    EXPECT_THAT(table.parts_of(v("13.0.2")),
                AllOf(Contains("crt_13.0"), Contains("nvvm_13.0"), Contains("thrust_13.0")));
    EXPECT_THAT(table.parts_of(v("13.5.0")), AllOf(Contains("cccl_13.5"), Not(Contains("thrust_13.5"))));
}

TEST(WindowsInstallerParts, ATableCannotSlipInTheDriverOrACommand) {
    const std::string file(WindowsInstallerTable::file);
    for (const char* name : {"Display.Driver", "a';calc;'"}) {
        const Tables tables(Tables::Files{{file, replace_all(embedded_tables().text(file), "nvjitlink", name)}});
        EXPECT_THROW(tables.get<WindowsInstallerTable>(), InputError) << name;
    }
}

} // namespace
} // namespace cudacheck::testing
