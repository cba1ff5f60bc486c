#include "cudacheck/matrix/checks/checks.hpp"
#include "cudacheck/matrix/rules/rules.hpp"
#include "support/tables.hpp"

#include <gtest/gtest.h>

namespace cudacheck::testing {
namespace {

ComputeCapability sm(int number) { return ComputeCapability::from_number(number); }

GpuTarget target(const char* text) { return GpuTarget::parse(text).value(); }

DriverFit runs(const char* driver, const char* cuda, bool windows = false) {
    return driver_runs(driver_reach(v(driver), windows, embedded_tables()), v(cuda), embedded_tables());
}

TEST(DriverRules, ANewerDriverRunsOlderProgramsAcrossMajors) {
    EXPECT_EQ(runs("580.95.05", "11.8"), DriverFit::Native);
    EXPECT_EQ(runs("535.183.01", "12.2.2"), DriverFit::Native);
}

TEST(DriverRules, MinorVersionCompatibilityStartsAtCuda11AndItsFloor) {
    EXPECT_EQ(runs("535.183.01", "12.8"), DriverFit::MinorCompatible);
    EXPECT_EQ(runs("450.80.02", "11.8"), DriverFit::MinorCompatible);
    EXPECT_EQ(runs("450.51.06", "11.8"), DriverFit::TooOld);
    EXPECT_EQ(runs("418.87", "10.2"), DriverFit::TooOld);
    EXPECT_EQ(runs("575.57.08", "13.0"), DriverFit::TooOld);
}

TEST(DriverRules, WindowsNumbersBelongToTheBranchBelowThem) {
    EXPECT_EQ(driver_reach(v("531.14"), true, embedded_tables()).cuda, v("12.1"));
    EXPECT_EQ(driver_supports(v("582.78"), sm(61), embedded_tables()), Support::Supported);
    EXPECT_EQ(driver_supports(v("591.59"), sm(61), embedded_tables()), Support::Dropped);
}

TEST(DriverRules, ADriverBeyondTheTablesDoesNotInheritTheLastLimit) {
    EXPECT_EQ(runs("990.10", "13.5"), DriverFit::Native);
    EXPECT_EQ(runs("990.10", "15.0"), DriverFit::Unknown);
    EXPECT_EQ(driver_supports(v("990.10"), sm(75), embedded_tables()), Support::Unknown);
    EXPECT_EQ(driver_supports(v("990.10"), sm(61), embedded_tables()), Support::Dropped);
}

TEST(DriverRules, TheDriversOwnWordOutranksTheTables) {
    Machine machine;
    machine.driver.version = v("535.183.01");
    machine.driver.cuda = v("13.0");
    EXPECT_EQ(driver_runs(driver_reach(machine, embedded_tables()), v("13.0"), embedded_tables()), DriverFit::Native);
    EXPECT_EQ(driver_runs(driver_reach(Machine(), embedded_tables()), v("13.0"), embedded_tables()),
              DriverFit::Unknown);
}

TEST(CodeRules, SassRunsOnLaterMinorsOfItsMajorOnly) {
    EXPECT_TRUE(sass_runs_on(target("sm_86"), sm(89)));
    EXPECT_FALSE(sass_runs_on(target("sm_86"), sm(80)));
    EXPECT_FALSE(sass_runs_on(target("sm_100"), sm(120)));
    EXPECT_FALSE(sass_runs_on(target("sm_100a"), sm(103)));
    EXPECT_TRUE(sass_runs_on(target("sm_100f"), sm(107)));
}

TEST(CodeRules, PlainPtxRunsOnEveryLaterGpu) {
    EXPECT_TRUE(ptx_runs_on(target("compute_80"), sm(120)));
    EXPECT_FALSE(ptx_runs_on(target("compute_100"), sm(90)));
    EXPECT_FALSE(ptx_runs_on(target("compute_90a"), sm(100)));
    EXPECT_FALSE(ptx_runs_on(target("compute_100f"), sm(120)));
}

TEST(CodeRules, PtxNeedsADriverAsNewAsItsToolkit) {
    const BuildTraits build{.cuda = v("12.8"), .code = GpuCode{.ptx = {target("compute_80")}}};
    EXPECT_EQ(gpu_fit(build, sm(90), driver_reach(v("570.86"), false, embedded_tables()), embedded_tables()),
              GpuFit::RunsByJit);
    EXPECT_EQ(gpu_fit(build, sm(90), driver_reach(v("550.54"), false, embedded_tables()), embedded_tables()),
              GpuFit::PtxTooNew);
}

TEST(CodeRules, ABundledCudnnThatDroppedTheGpuCounts) {
    BuildTraits build{.cuda = v("12.6"), .code = GpuCode{.sass = {target("sm_60")}}, .cudnn = v("9.11.0")};
    EXPECT_EQ(gpu_fit(build, sm(61), {}, embedded_tables()), GpuFit::CudnnDropped);
    build.cudnn = v("9.10.2.21");
    EXPECT_EQ(gpu_fit(build, sm(61), {}, embedded_tables()), GpuFit::Runs);
}

TEST(ToolkitRules, EachArchitectureHasAFirstAndALastToolkit) {
    EXPECT_EQ(toolkit_supports(v("11.7"), sm(89), embedded_tables()), Support::TooOld);
    EXPECT_TRUE(toolkit_code_runs_on(v("11.7"), sm(89), embedded_tables()));
    EXPECT_FALSE(toolkit_code_runs_on(v("12.6"), sm(120), embedded_tables()));
    EXPECT_EQ(toolkit_supports(v("12.9.86"), sm(70), embedded_tables()), Support::Supported);
    EXPECT_EQ(toolkit_supports(v("13.0"), sm(70), embedded_tables()), Support::Dropped);
    EXPECT_EQ(toolkit_supports(v("19.0"), sm(75), embedded_tables()), Support::Unknown);
}

TEST(ToolkitRules, AnInstalledToolkitsOwnWordOutranksTheTables) {
    const Toolkit toolkit{
        .version = v("12.4.131"), .limits = CompilerLimits{.gcc_max = 15}, .targets = {sm(90), sm(120)}};
    EXPECT_EQ(toolkit_supports(toolkit, sm(120), embedded_tables()), Support::Supported);
    EXPECT_EQ(toolkit_supports(toolkit, sm(80), embedded_tables()), Support::Dropped);
    EXPECT_EQ(compiler_fit(toolkit, CompilerKind::Gcc, v("15.1"), embedded_tables()), CompilerFit::Accepted);
    EXPECT_EQ(compiler_fit({.version = v("12.4.131")}, CompilerKind::Gcc, v("14.1"), embedded_tables()),
              CompilerFit::TooNew);
}

TEST(ToolkitRules, MsvcMustPassBothGates) {
    const auto fit = [](const char* cuda, const char* toolset) {
        return compiler_fit({.version = v(cuda)}, CompilerKind::Msvc, v(toolset), embedded_tables());
    };
    EXPECT_EQ(fit("12.1.66", "14.39"), CompilerFit::Accepted);
    EXPECT_EQ(fit("12.1.66", "14.40"), CompilerFit::TooNew);
    EXPECT_EQ(fit("12.4.131", "14.42"), CompilerFit::Accepted);
    const Toolkit patched{.version = v("12.1.66"), .limits = CompilerLimits{.msvc_max = 1999}};
    EXPECT_EQ(compiler_fit(patched, CompilerKind::Msvc, v("14.42"), embedded_tables()),
              CompilerFit::RefusedByStandardLibrary);
}

TEST(Causes, TheRootComesFirstAndItsEffectIsMarked) {
    Findings findings{{.id = FindingId::TablesOutdated, .severity = Severity::Note},
                      {.id = FindingId::DriverNotLoaded},
                      {.id = FindingId::FrameworkCpuBuild},
                      {.id = FindingId::SecureBootBlocksDriver}};
    order_by_cause(findings);
    EXPECT_EQ(findings[0].id, FindingId::SecureBootBlocksDriver);
    EXPECT_EQ(findings[1].caused_by, FindingId::SecureBootBlocksDriver);
    EXPECT_EQ(findings[2].caused_by, std::nullopt);
    EXPECT_EQ(findings[3].id, FindingId::TablesOutdated);
}

} // namespace
} // namespace cudacheck::testing
