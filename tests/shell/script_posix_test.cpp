#include "cudacheck/shell/script.hpp"

#include "cudacheck/core/result.hpp"
#include "support/shells.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;

shell::ScriptStep logging(const std::string& word) { return {.title = "Log " + word, .commands = {"log " + word}}; }

/// The same behaviour is asked of both scripts. The parameter says whether it is PowerShell's.
class Script : public ::testing::TestWithParam<bool> {
protected:
    void SetUp() override {
        if (GetParam() && find_tool("pwsh").empty()) {
            GTEST_SKIP() << "pwsh is not on PATH";
        }
        plan.system.family = GetParam() ? OsFamily::Windows : OsFamily::Linux;
        plan.system.container = true;
        home.file("log");
        home.script("bin/log", R"(printf '%s ' "$1" >> "$HOME/log")");
    }

    std::string option(const char* sh, const char* ps1) const { return GetParam() ? ps1 : sh; }

    ProcessResult run(const std::vector<std::string>& options = {}) const {
        std::vector<std::string> words{"/bin/sh"};
        if (GetParam()) {
            words = {"env", "OS=Windows_NT", find_tool("pwsh"), "-NoProfile", "-File"};
        }
        words.push_back(home.file("kit [1]/plan.ps1", GetParam() ? shell::ps1_script(plan) : shell::sh_script(plan)));
        words.insert(words.end(), options.begin(), options.end());
        return home.run(words);
    }

    shell::Script plan;
    ShellHome home;
};

TEST_P(Script, StopsAtTheFirstFailure) {
    plan.steps = {logging("one"), {.title = "Fail", .commands = {"false", "log two"}}};
    const ProcessResult result = run();
    EXPECT_EQ(result.code, 1);
    EXPECT_THAT(result.err, HasSubstr("Step 2 failed"));
    EXPECT_EQ(home.read("log"), "one ");
}

TEST_P(Script, ChangesNothingWithoutConsent) {
    plan.steps = {logging("one"), logging("two"), logging("three")};
    plan.steps[1].consents = {Consent::Licence};
    plan.steps[2].consents = {Consent::Removal};
    EXPECT_THAT(run({option("--accept-licence", "-AcceptLicence")}).err,
                HasSubstr(option("--allow-removal", "-AllowRemoval")));
    EXPECT_THAT(run({option("--yes", "-Yes")}).err, HasSubstr(option("--allow-removal", "-AllowRemoval")));
    EXPECT_EQ(home.read("log"), "");
    EXPECT_EQ(run({option("--yes", "-Yes"), option("--allow-removal", "-AllowRemoval")}).code, 0);
    EXPECT_EQ(home.read("log"), "one two three ");
}

TEST_P(Script, PutsBackWhatAFailedStepReplacedAndNothingElse) {
    plan.steps = {logging("change")};
    plan.steps[0].safeguard = {{"log keep"}, {"log check"}, {"log back"}};
    EXPECT_EQ(run().code, 0);
    plan.steps[0].commands = {"false", "log never"};
    EXPECT_EQ(run().code, 1);
    plan.steps[0].safeguard.before = {"false"};
    EXPECT_EQ(run().code, 1);
    EXPECT_EQ(home.read("log"), "keep change check keep back ");
}

TEST_P(Script, HandsTheSafeguardItsProgram) {
    plan.steps = {logging("change")};
    plan.steps[0].safeguard = {.before = {"printenv CUDACHECK_SAFEGUARD"}, .program = "print('$HOME `x` \\n)\n"};
    EXPECT_THAT(run().out, HasSubstr("print('$HOME `x` \\n)"));
}

TEST_P(Script, WaitsAtAManualStepUntilItIsToldToGoOn) {
    plan.steps = {logging("one"), {.title = "By hand", .commands = {"log never"}, .manual = true}, logging("three")};
    EXPECT_EQ(run().code, 3);
    EXPECT_EQ(run().code, 3);
    EXPECT_EQ(run({option("--continue", "-Continue")}).code, 0);
    EXPECT_EQ(home.read("log"), "one three ");
}

TEST_P(Script, ChecksForRoomFirstUnlessTheFileLiesBesideIt) {
    plan.steps = {{.title = "Get", .downloads = {{.file = "big", .size = 1LL << 60}}, .commands = {"cat big"}}};
    EXPECT_THAT(run().err, HasSubstr("MiB are needed"));
    home.file("kit [1]/big", "beside");
    EXPECT_THAT(run().out, HasSubstr("beside"));
}

TEST_P(Script, OutsideTextStaysText) {
    const std::string awkward = "x'\nlog owned\r$(log owned) `log owned` ’; log owned; ‘";
    plan.system.name = awkward;
    plan.comments = {awkward};
    plan.steps = {{.title = awkward, .note = awkward, .consents = {Consent::Removal}}};
    EXPECT_EQ(run({option("--allow-removal", "-AllowRemoval")}).code, 0);
    EXPECT_EQ(home.read("log"), "");
}

TEST_P(Script, FailsForAnImpossiblePlan) {
    plan.is_possible = false;
    EXPECT_EQ(run().code, 1);
}

INSTANTIATE_TEST_SUITE_P(Both, Script, ::testing::Bool(), [](const auto& test) { return test.param ? "ps1" : "sh"; });

class ShScript : public Script {};
INSTANTIATE_TEST_SUITE_P(Only, ShScript, ::testing::Values(false));

TEST_P(ShScript, GoesOnOnlyAfterARealReboot) {
    plan.steps = {logging("one"), logging("two")};
    plan.steps[0].reboot = true;
    home.file("boot", "first\n");
    home.script("bin/cat", R"(exec /bin/cat "$HOME/boot")");
    EXPECT_EQ(run().code, 3);
    EXPECT_EQ(run().code, 3);
    home.file("boot", "second\n");
    EXPECT_EQ(run().code, 0);
    EXPECT_EQ(home.read("log"), "one two ");
}

TEST_P(ShScript, RefusesAnotherSystem) {
    plan.steps = {logging("one")};
    plan.system.id = "no-such-linux";
    EXPECT_THAT(run().err, HasSubstr("This plan is for no-such-linux."));
    EXPECT_EQ(home.read("log"), "");
    EXPECT_EQ(run({"--skip-checks"}).code, 0);
}

TEST_P(ShScript, RefusesToStopTheDesktopThatItRunsIn) {
    plan.steps = {logging("one")};
    plan.steps[0].consents = {Consent::StopDesktop};
    const std::string script = home.file("plan.sh", shell::sh_script(plan));
    EXPECT_EQ(home.run({"env", "DISPLAY=:0", "sh", script, "--stop-desktop", "--skip-checks"}).code, 1);
    EXPECT_THAT(home.run({"sh", script, "--yes"}).err, HasSubstr("--stop-desktop"));
    EXPECT_EQ(home.read("log"), "");
    EXPECT_EQ(home.run({"sh", script, "--stop-desktop"}).code, 0);
}

TEST_P(ShScript, StopsNoContainerWithoutItsOwnConsent) {
    plan.steps = {logging("one")};
    plan.steps[0].consents = {Consent::StopContainers};
    EXPECT_THAT(run({"--yes", "--allow-removal"}).err, HasSubstr("--stop-containers"));
    EXPECT_EQ(home.read("log"), "");
    EXPECT_EQ(run({"--stop-containers"}).code, 0);
}

TEST_P(ShScript, PutsBackHoweverManySignalsArrive) {
    home.script("bin/burst", R"(while kill -TERM "$PPID" 2>/dev/null; do :; done)");
    plan.steps = {{.title = "Change", .commands = {"{ burst & wait; }"}, .safeguard = {.put_back = {"log back"}}}};
    for (int round = 0; round < 3; ++round) {
        EXPECT_EQ(run().code, 1);
    }
    EXPECT_EQ(home.read("log"), "back back back ");
}

TEST_P(ShScript, IsRefusedForWindowsAsPowerShellIsForLinux) {
    EXPECT_THROW(shell::ps1_script(plan), InputError);
    plan.system.family = OsFamily::Windows;
    EXPECT_THROW(shell::sh_script(plan), InputError);
    plan.steps = {logging("one")};
    EXPECT_THAT(shell::ps1_script(plan),
                AllOf(::testing::StartsWith("\xEF\xBB\xBF#"), HasSubstr("-ExecutionPolicy Bypass")));
}

} // namespace
} // namespace cudacheck::testing
