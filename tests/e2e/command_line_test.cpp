#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/host/terminal.hpp"
#include "support/program.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

void expect_refusal(const Words& arguments, const std::string& message) {
    const ProcessResult result = Sandbox().run(arguments);
    EXPECT_EQ(result.code, 2) << join(arguments, " ");
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr(message));
}

Words pascal_plan(const Words& more = {}) {
    Words words{"plan",     "--os",      "Ubuntu 24.04", "--gpu", "gtx 1080 ti",
                "--driver", "580.95.05", "--framework",  "Torch"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

TEST(CommandLine, ASlipGetsTheNearestValidName) {
    expect_refusal({"docter"}, "did you mean 'doctor'");
    expect_refusal({"doctor", "--quik"}, "did you mean '--quick'");
    expect_refusal({"doctor", "--framework", "pytroch"}, "did you mean 'pytorch'");
    expect_refusal({"doctor", "--ignore", "gpu-hiden"}, "did you mean 'gpu-hidden'");
    expect_refusal({"plan", "--gpu", "RTZ 4090"}, "RTX 4090");
    expect_refusal({"plan", "--method", "runfil"}, "did you mean 'runfile'");
}

TEST(CommandLine, AWordThatIsNoSlipGetsTheChoices) {
    expect_refusal({"completions", "fish"}, "choose bash, zsh or powershell");
    expect_refusal({"plan", "pytorch"}, "did you mean '--framework pytorch'");
    expect_refusal({"plan", "torch>=2"}, R"(--framework "torch>=2")");
    expect_refusal({"doctor", "toolkit"}, "did you mean '--toolkit'");
    expect_refusal({"plan", "--os", "windows"}, "choose windows11 (the newest known)");
    expect_refusal({"plan", "--os", "ubuntu98.04"}, " or ubuntu18.04");
    expect_refusal({"plan", "--os", "wsl"}, "such as wsl-ubuntu");
    expect_refusal({"plan", "--os", "macos"}, "only on Linux and Windows");
    expect_refusal({"plan", "--os", "plan9"}, "debian");
}

TEST(CommandLine, AWrongValueNamesItsCause) {
    expect_refusal({}, "no command");
    expect_refusal({"doctor", "--format", "ps1"}, "doctor format 'ps1'");
    expect_refusal({"doctor", "--timeout", "0"}, "--timeout");
    expect_refusal({"doctor", "--framework", ""}, "--framework needs a value");
    expect_refusal({"plan", "--driver", "12.4"}, "not a driver version");
    expect_refusal({"plan", "--keep-driver", "--upgrade-driver"}, "rule each other out");
    expect_refusal(pascal_plan({"--mirror", "example"}), "--mirror");
}

TEST(CommandLine, ASecondValueNeverDropsTheFirst) {
    expect_refusal({"doctor", "--from", "a", "--from=b"}, "--from takes one value");
    expect_refusal({"snapshot", "--python", "a", "--python", "b"}, "--python takes one value");
    expect_refusal({"preflight", "--config", "a", "--config", "b"}, "--config takes one value");
    expect_refusal({"-o", "a", "matrix", "--output", "b"}, "--output takes one value");
    expect_refusal(pascal_plan({"--driver", "535"}), "--driver takes one value");
    EXPECT_EQ(Sandbox().run(pascal_plan({"--driver", "580.95.05"})).code, 0);
}

TEST(CommandLine, HelpAndVersionSucceed) {
    const Sandbox sandbox;
    EXPECT_THAT(sandbox.run({"--version"}).out, HasSubstr("tables of 20"));
    const ProcessResult help = sandbox.run({"plan", "--help"});
    EXPECT_TRUE(help.succeeded());
    EXPECT_THAT(help.out, HasSubstr("--keep-driver"));
}

TEST(CommandLine, APlanGivesItsSelectionReasonsAndSteps) {
    const Json plan = Sandbox().json(pascal_plan());
    const JsonField root(plan);
    EXPECT_EQ(root["selection"]["frameworks"].items().at(0)["build"].string(), "cu126");
    EXPECT_THAT(root["reasons"].json().dump(), HasSubstr("has no code for the GeForce GTX 1080 Ti"));
    EXPECT_THAT(root["steps"].json().dump(), HasSubstr("download.pytorch.org/whl/cu126"));
}

/// With its lines joined.
std::string text_plan(std::string_view flags) {
    Words arguments{"plan", "--gpu", "A100"};
    for (const std::string_view word : words(flags)) {
        arguments.emplace_back(word);
    }
    const std::string out = Sandbox().run(arguments).out;
    std::string text;
    for (const std::string_view word : words(out)) {
        text.append(word).append(" ");
    }
    return text;
}

TEST(CommandLine, APlanSaysWhatAnUnknownPythonAndCompilerMustBe) {
    EXPECT_THAT(text_plan("--os arch --driver 615 --framework jax --toolkit --cuda 13.2"),
                AllOf(HasSubstr("This needs Python 3.12"), HasSubstr("CUDA 13.2 accepts GCC 6 to 15")));
    EXPECT_THAT(text_plan("--os ubuntu24.04 --driver 615 --framework jax --toolkit"),
                AllOf(::testing::Not(HasSubstr("This needs Python")), ::testing::Not(HasSubstr("accepts GCC"))));
}

TEST(CommandLine, ADockerPlanTriesItsFrameworkInTheImage) {
    EXPECT_THAT(text_plan("--os ubuntu24.04 --driver 580.95.05 --framework pytorch --method docker"),
                HasSubstr("--gpus all cudacheck-image python -c 'import torch; "));
}

TEST(CommandLine, AWindowsPlanSaysByHandOnceAndNamesItsTerminal) {
    EXPECT_THAT(text_plan("--os windows11 --driver none --toolkit --cudnn"),
                AllOf(HasSubstr("(by hand"), ::testing::Not(HasSubstr("by hand (")),
                      HasSubstr("PowerShell, opened with Run as administrator")));
}

TEST(CommandLine, AnImpossiblePlanExitsWithOne) {
    const ProcessResult result = Sandbox().run(pascal_plan({"--cuda", "13"}));
    EXPECT_EQ(result.code, 1);
    EXPECT_THAT(result.out, HasSubstr("--framework pytorch --cuda 12.6"));
}

TEST(CommandLine, TheReportGoesToTheNamedFile) {
    const Sandbox sandbox;
    EXPECT_TRUE(sandbox.run(pascal_plan({"--json", "-o", sandbox.path("plan.json")})).succeeded());
    EXPECT_TRUE(parse_json(sandbox.read("plan.json")));
    EXPECT_EQ(sandbox.run(pascal_plan({"-o", sandbox.path("no/such/folder")})).code, 2);
}

TEST(CommandLine, ADataFolderReplacesTablesAndIsValidated) {
    const Sandbox sandbox;
    const std::string table = *read_input(source_file("data/pytorch.json"), 1U << 24U);
    sandbox.file("data/pytorch.json", replace_all(table, "whl/cu126", "whl/test/cu126"));
    EXPECT_THAT(sandbox.run(pascal_plan({"--data-dir", sandbox.path("data")})).out, HasSubstr("whl/test/cu126"));

    sandbox.file("data/pytorch.json", table.substr(0, table.size() / 2));
    const ProcessResult cut = sandbox.run(pascal_plan({"--data-dir", sandbox.path("data")}));
    EXPECT_EQ(cut.code, 2);
    EXPECT_THAT(cut.err, HasSubstr("table pytorch.json: not valid JSON at line"));
}

} // namespace
} // namespace cudacheck::testing
