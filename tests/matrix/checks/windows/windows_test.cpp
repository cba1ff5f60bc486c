#include "cudacheck/matrix/checks/checks.hpp"
#include "support/windows_machine.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class WindowsChecks : public ::testing::Test {
protected:
    /// Each finding as "warning zlib-missing".
    std::vector<std::string> verdicts() {
        findings = check({machine, needs, embedded_tables(), christmas_2026()});
        std::erase_if(findings, [](const Finding& finding) { return finding.id == FindingId::DriverEndOfLife; });
        std::vector<std::string> names;
        for (const Finding& finding : findings) {
            names.push_back(std::string(name_of(finding.severity)) + " " + std::string(name_of(finding.id)));
        }
        return names;
    }

    template <typename Kind>
    const Kind& first_remedy() const {
        return std::get<Kind>(findings.at(0).remedies.at(0));
    }

    void lose_the_gpu() {
        machine.gpus.items[0].listed_by_driver = false;
        machine.driver.cuda_init = {DriverCall::Outcome::Failed, 100, "no CUDA-capable device is detected"};
    }

    Machine machine = sound_windows_machine();
    Toolkit& toolkit = machine.toolkits.items[0];
    Cudnn& cudnn = machine.cudnns.items[0];
    VisualStudio& studio = machine.windows.studios.items[0];
    Needs needs;
    Findings findings;
};

TEST_F(WindowsChecks, ASoundMachineHasNoFindingEvenWhenEverythingIsNeeded) {
    needs = {.toolkit = true, .cudnn = true};
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(WindowsChecks, NothingRestsOnWindowsFactsThatWereNotObserved) {
    machine.windows = {};
    machine.gpus.items[0].watchdog = true;
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(WindowsChecks, AVariableThatNamesAMissingFolderHasAFix) {
    machine.missing_path_entries = {{"CUDA_HOME", R"(C:\CUDA\v11.8)", toolkit.path, true}};
    EXPECT_THAT(verdicts(), ElementsAre("warning path-entry-missing"));
    EXPECT_EQ(first_remedy<remedy::SetVariable>().value, toolkit.path);
}

TEST_F(WindowsChecks, AnotherReleasesIntegrationDoesNotServe) {
    studio.cuda_integrations.items = {v("11.8")};
    EXPECT_THAT(verdicts(), ElementsAre("warning vs-integration-missing"));
    EXPECT_EQ(first_remedy<remedy::AddVsIntegration>().folder, studio.build_customizations);

    toolkit.has_msbuild_files = false;
    verdicts();
    EXPECT_THAT(first_remedy<remedy::Advice>().text, HasSubstr("installer"));
}

TEST_F(WindowsChecks, IntegrationIsNotAskedOfCondaOrOfAnUnreadFolderOrOfAStudioTooNewToUse) {
    VisualStudio newer{
        "Visual Studio Community 2026", v("18.0"), R"(C:\VS18)", false, v("14.50.1"), R"(C:\VS18\x)", {{}, true}};
    machine.compilers.items.push_back({CompilerKind::Msvc, v("14.50.1"), R"(C:\VS18\cl.exe)"});
    machine.windows.studios.items.insert(machine.windows.studios.items.begin(), newer);
    EXPECT_THAT(verdicts(), IsEmpty());
    machine.windows.studios.items[1].cuda_integrations = {};
    EXPECT_THAT(verdicts(), IsEmpty());
    machine.windows.studios.items[1].cuda_integrations.complete = true;
    toolkit.origin = Origin::Conda;
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(WindowsChecks, ACompilerOffPathIsANoteAndAMissingOneAnError) {
    machine.compilers.items[0].is_default = false;
    EXPECT_THAT(verdicts(), ElementsAre("note host-compiler-missing"));
    EXPECT_EQ(first_remedy<remedy::UseCompiler>().compiler.path, machine.compilers.items[0].path);
    machine.compilers.items.clear();
    EXPECT_THAT(verdicts(), ElementsAre("error host-compiler-missing"));
    machine.compilers.complete = false;
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(WindowsChecks, ARefusedDefaultToolsetIsOnlyAWarningBesideAnAcceptedOne) {
    studio.default_toolset = v("14.44.35207");
    machine.compilers.items = {toolset_in_community("14.44.35207")};
    EXPECT_THAT(verdicts(), ElementsAre("error host-compiler-unsupported"));
    machine.compilers.items.push_back(toolset_in_community("14.39.33519"));
    EXPECT_THAT(verdicts(), ElementsAre("warning host-compiler-unsupported"));
    EXPECT_EQ(first_remedy<remedy::UseCompiler>().compiler.version, v("14.39"));
    machine.compilers.items[1].is_default = true;
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(WindowsChecks, TheStandardLibrarysGateCountsWhereNvccsOwnIsOpen) {
    toolkit.limits = CompilerLimits{.msvc_min = 1910, .msvc_max = 1949};
    machine.compilers.items[0].version = v("14.41.34120");
    EXPECT_THAT(verdicts(), ElementsAre("error host-compiler-unsupported"));
    EXPECT_THAT(findings[0].evidence, ::testing::Contains(HasSubstr("STL1002")));
}

TEST_F(WindowsChecks, A32BitPromptCannotBuildForCuda12) {
    machine.compilers.items[0].path = replace_all(machine.compilers.items[0].path, R"(Hostx64\x64)", R"(Hostx86\x86)");
    machine.compilers.items.push_back(toolset_in_community("14.35.32215"));
    EXPECT_THAT(verdicts(), ElementsAre("warning host-compiler-unsupported"));
    machine.compilers.items[0].path = replace_all(machine.compilers.items[0].path, R"(\x86\)", R"(\x64\)");
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(WindowsChecks, AToolkitOffPathNeedsOnlyANewTerminalIfTheRegistryHasIt) {
    needs.toolkit = true;
    toolkit.active = false;
    EXPECT_THAT(verdicts(), ElementsAre("error toolkit-not-on-path"));
    EXPECT_THAT(first_remedy<remedy::EditSearchPath>().prepend, ElementsAre(cuda_12_1 + "\\bin"));
    machine.windows.stored_path.items = {lowercase(cuda_12_1) + "\\BIN\\"};
    EXPECT_THAT(verdicts(), ElementsAre("warning toolkit-not-on-path"));
    EXPECT_THAT(first_remedy<remedy::Advice>().text, HasSubstr("new terminal"));
}

TEST_F(WindowsChecks, TheFolderOfTheDllsMustBeOnPathToo) {
    toolkit.library_folder += "\\x64";
    toolkit.loadable = false;
    EXPECT_THAT(verdicts(), ElementsAre("warning toolkit-not-on-path"));
    EXPECT_THAT(first_remedy<remedy::EditSearchPath>().prepend, ElementsAre(toolkit.library_folder));
}

TEST_F(WindowsChecks, ToolkitsConflictWhenCudaPathOrTheRegistryNamesAnother) {
    const std::string other = R"(D:\CUDA\v11.8)";
    machine.toolkits.items.push_back({.version = v("11.8.89"), .path = other, .nvcc = other + R"(\bin\nvcc.exe)"});
    EXPECT_THAT(verdicts(), IsEmpty());
    machine.windows.stored_cuda_path = other;
    EXPECT_THAT(verdicts(), ElementsAre("note toolkit-conflict"));
    machine.variables.items = {{"CUDA_PATH", other}};
    machine.toolkits.items[1].named_by = {"CUDA_PATH"};
    EXPECT_THAT(verdicts(), ElementsAre("warning toolkit-conflict"));
}

TEST_F(WindowsChecks, ACudnnCopiedInPartNamesTheFolderThatWasLeftOut) {
    cudnn.has_import_library = false;
    EXPECT_THAT(verdicts(), ElementsAre("warning cudnn-missing"));
    EXPECT_THAT(findings[0].summary, HasSubstr("without its lib folder"));
    cudnn.header_version.reset();
    EXPECT_THAT(verdicts(), ElementsAre("note cudnn-missing"));
    cudnn = {.header_version = v("8.8.1"), .path = cuda_12_1 + "\\include"};
    EXPECT_THAT(verdicts(), ElementsAre("warning cudnn-missing"));
    EXPECT_THAT(findings[0].summary, HasSubstr("without its bin folder"));
}

TEST_F(WindowsChecks, TheInstalledCudnnOfTheToolkitsMajorIsPutOnPath) {
    const auto installed = [](const std::string& cuda, int major) {
        return Cudnn{v("9.14.0"), v("9.14.0"), R"(C:\Program Files\NVIDIA\CUDNN\v9.14\bin\)" + cuda, "", major,
                     Origin::Exe, false};
    };
    machine.cudnns.items = {installed("12.9", 12)};
    EXPECT_THAT(verdicts(), ElementsAre("warning cudnn-missing"));
    // The installer brings a build for each CUDA, and the one for a toolkit that is not there is no fault.
    machine.cudnns.items = {installed("13.0", 13), installed("12.9", 12)};
    EXPECT_THAT(verdicts(), ElementsAre("warning cudnn-missing"));
    EXPECT_THAT(first_remedy<remedy::EditSearchPath>().prepend, ElementsAre(machine.cudnns.items[1].path));
    machine.cudnns.items[1].loadable = true;
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(WindowsChecks, ZlibwapiIsMissedOnlyByTheCudnnsThatLoadIt) {
    machine.windows.zlibwapi = Fact<std::string>::absent();
    EXPECT_THAT(verdicts(), ElementsAre("warning zlib-missing"));
    needs.cudnn = true;
    EXPECT_THAT(verdicts(), ElementsAre("error zlib-missing"));
    cudnn.has_zlibwapi = true;
    EXPECT_THAT(verdicts(), IsEmpty());
    cudnn.has_zlibwapi = false;
    cudnn.header_version = cudnn.library_version = v("9.5.0");
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(WindowsChecks, TheWatchdogIsANoteForThoseWhoWriteKernels) {
    machine.gpus.items[0].driver_model = "WDDM";
    EXPECT_THAT(verdicts(), ElementsAre("note display-watchdog"));
    machine.windows.watchdog_seconds = 60;
    EXPECT_THAT(verdicts(), IsEmpty());
    machine.windows.watchdog_seconds = 2;
    machine.gpus.items[0].driver_model = "TCC";
    EXPECT_THAT(verdicts(), IsEmpty());
    machine.gpus.items[0].watchdog = true;
    machine.toolkits.items.clear();
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(WindowsChecks, DeviceManagersCodeIsTheCause) {
    lose_the_gpu();
    for (const auto& [code, verdict] : {std::pair(22, "error gpu-disabled"), std::pair(45, "error gpu-disabled"),
                                        std::pair(14, "error reboot-required"), std::pair(43, "error gpu-fault")}) {
        machine.windows.device_problems = {{"GeForce RTX 4060 Laptop GPU", code, true}};
        EXPECT_THAT(verdicts(), ElementsAre(verdict)) << code;
    }
}

TEST_F(WindowsChecks, ACodeIsNoErrorWhileAnotherGpuWorksAndNoFaultWithoutADriver) {
    machine.windows.device_problems = {{"GeForce GT 710", 43, true}};
    EXPECT_THAT(verdicts(), ElementsAre("warning gpu-fault"));
    machine.windows.device_problems = {{"GeForce GT 710", 28, false}, {"GeForce GT 710", 45, true}};
    EXPECT_THAT(verdicts(), IsEmpty());
}

} // namespace
} // namespace cudacheck::testing
