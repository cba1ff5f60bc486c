#include "cudacheck/app/plan.hpp"
#include "cudacheck/detector/system/shell_folder.hpp"
#include "installer/environment/variables.hpp"
#include "support/fake_host.hpp"
#include "support/shells.hpp"
#include "support/steps.hpp"
#include "support/user_site.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;

const Words awkward_words{
    "a b",   "it's",      "$(touch owned)", "`touch owned`", "a;b&c|d>owned", "\\n\\",    "\"q\"",  "%PATH%!x!",
    "a\nb'", "-\x1b[31m", "~root",          "=ls",           "‘x’ “y”",       "Zoë 日本", "#{a,b}", "(x)"};

/// What a person is shown, run by the real shell that it is for. `show` writes its arguments to the file `seen`.
class Pasted : public UserSite, public ::testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        if (find_tool(GetParam()).empty()) {
            GTEST_SKIP() << GetParam() << " is not on PATH";
        }
        machine.system.family = is_powershell() ? OsFamily::Windows : OsFamily::Linux;
        machine.system.user.shell = GetParam();
        home.file("seen");
        home.script("bin/show", R"(printf '%s|' "$@" >> "$HOME/seen")");
    }

    static bool is_powershell() { return GetParam() == "pwsh"; }

    ProcessResult paste(const std::string& text) const {
        const std::string file = home.file("pasted.ps1", text);
        return home.run(is_powershell() ? Words{find_tool("pwsh"), "-NoProfile", "-File", file}
                                        : Words{find_tool(GetParam()), file});
    }

    ProcessResult parse(const std::string& text) const {
        const std::string file = home.file("parsed", text);
        return is_powershell()
                   ? paste("$ErrorActionPreference = 'Stop'; $null = [scriptblock]::Create((Get-Content -Raw parsed))")
                   : home.run({find_tool(GetParam()), "-n", file});
    }

    ShellHome home;
};

using PastedOnLinux = Pasted;
using PastedOnWindows = Pasted;

TEST_P(Pasted, EveryWordReachesTheProgramUnchangedOverSeveralLines) {
    Words words{"show"};
    append(words, awkward_words);
    const std::string text = typed({step_running({words})});
    EXPECT_GT(lines(text).size(), 1U);
    const ProcessResult result = paste(text);
    EXPECT_EQ(home.read("seen"), join(awkward_words, "|") + "|") << result.err;
    EXPECT_FALSE(home.exists("owned"));
}

TEST_P(Pasted, WhatIsChainedDoesNotFollowAFailure) {
    const auto step = [](const char* first, const char* word) {
        return Step({}, "", {action::Run{{first}}, Action(action::Run{{"show", word}}).chained()});
    };
    paste(typed({step("false", "never"), step("true", "then")}));
    EXPECT_EQ(home.read("seen"), "then|");
}

TEST_P(PastedOnLinux, AFolderGoesOnThePathNowAndInNewTerminals) {
    const std::string folder = home.path("it's (cuda)");
    home.script("it's (cuda)/bin/nvcc", R"(show "$CUDA_HOME")");
    paste(typed({lasting_variables_step({{{.variable = "PATH", .prepend = {folder + "/bin"}}}, {{"CUDA_HOME", folder}}},
                                        site)}) +
          "nvcc\n");
    home.run({find_tool(GetParam()), "-ic", "nvcc"});
    EXPECT_EQ(home.read("seen"), folder + "|" + folder + "|");
}

TEST_P(PastedOnLinux, ANewTerminalGetsAVariableWhereverItsStartUpFilesWereMoved) {
    const std::string moved = home.path("my dot's");
    home.file("my dot's/.zshrc");
    FakeHost host;
    host.set("ZDOTDIR", moved);
    host.set("XDG_CONFIG_HOME", moved);
    machine.system.user.shell_folder = moved_shell_folder(host, GetParam());
    paste(typed({lasting_variables_step({.set = {{"CUDA_HOME", "/opt/cuda"}}}, site)}));
    home.run({"env", "ZDOTDIR=" + moved, "XDG_CONFIG_HOME=" + moved, find_tool(GetParam()), "-ic", "show $CUDA_HOME"});
    EXPECT_EQ(home.read("seen"), "/opt/cuda|");
}

TEST_P(PastedOnWindows, AFolderGoesOnTheStoredPathOnceAndOtherEntriesStayUnexpanded) {
    constexpr const char* registry = R"($stored = '%SystemRoot%;C:\old;c:\IT''S;;D:\x'
function Get-Item { [pscustomobject]@{} | Add-Member ScriptMethod GetValue { $stored } -PassThru }
function Set-ItemProperty($Key, $Name, $Type, $Value) { $script:stored = $Value }
$env:PATH = 'C:\old;D:\x'
)";
    const std::string text = typed({lasting_variables_step(
        {{{.variable = "PATH", .prepend = {"C:\\it's", "C:\\b"}, .remove = {"C:\\old"}}}}, site)});
    const ProcessResult result = paste(registry + text + "$env:PATH\n" + text + "$stored\n");
    EXPECT_THAT(lines(result.out), ::testing::ElementsAre(R"(C:\it's;C:\b;D:\x)", R"(C:\it's;C:\b;%SystemRoot%;D:\x)"))
        << text << result.err;
}

TEST_P(Pasted, EveryMethodsLinesParse) {
    const FakeHost host;
    std::string text;
    for (const std::string& os :
         is_powershell() ? Words{"windows11"} : Words{"ubuntu22.04", "debian12", "rocky9", "sles15"}) {
        for (const std::string& method : names_of<Method>()) {
            for (const char* driver : {"none", is_powershell() ? "531.14" : "535.183.01"}) {
                const PlanInput input{.source = {.os = os, .gpus = {"RTX 4090"}, .driver = driver},
                                      .request = {.needs = {{spec_of("flash-attn")}, true, true},
                                                  .method = from_name<Method>(method),
                                                  .driver = Request::DriverPolicy::Upgrade},
                                      .options = {.mirror = "https://u:p@mirror.test/it's"}};
                text += typed(make_plan({host, embedded_tables()}, input).steps);
            }
        }
    }
    EXPECT_THAT(text, HasSubstr("cudnn"));
    const ProcessResult result = parse(text);
    EXPECT_TRUE(result.succeeded()) << result.err;
    EXPECT_FALSE(parse(text + "if (\n").succeeded());
}

INSTANTIATE_TEST_SUITE_P(Into, Pasted, ::testing::Values("bash", "zsh", "fish", "pwsh"),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(Into, PastedOnLinux, ::testing::Values("bash", "zsh", "fish"),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(Into, PastedOnWindows, ::testing::Values("pwsh"), [](const auto& test) { return test.param; });

} // namespace
} // namespace cudacheck::testing
