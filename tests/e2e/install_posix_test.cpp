#include "cudacheck/core/checksum.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/host/host.hpp"
#include "cudacheck/host/terminal.hpp"
#include "support/pip_user.hpp"
#include "support/shells.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace cudacheck::testing::installing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

class Install : public PipUser {
protected:
    Words arguments(const Words& more) const {
        Words words{"install"};
        append(words, request);
        append(words, more);
        return words;
    }

    std::string expect_exit(int status, const Words& more) const { return expect_call(status, arguments(more)); }

    void put_first_format_journal() const {
        const auto host = make_native_host();
        std::string text = read_input(source_file("tests/e2e/install-journal-1.json"), 1U << 20U).value_or("");
        text = replace_all(replace_all(text, "ARCH", name_of(host->identity().arch)), "TODAY", host->today().str());
        text = replace_all(replace_all(text, "SCRATCH/", user.path("") + "/"), "HOST", host->identity().host_name);
        user.file(journal, text);
    }

    Words request{"--framework", "pytorch", "--python", user.path("env")};
};

TEST_F(Install, RunsThePlanLogsItAndEndsWithVerify) {
    const Json report = parse_json(user.run(arguments({"--yes", "--json"})).out).value_or(Json());
    const JsonField root(report);
    EXPECT_EQ(root["status"].text(), "ok") << report.dump(1);
    EXPECT_EQ(user.read("notes"), "install;");
    EXPECT_THAT(root["undo"].strings().at(0), HasSubstr("keep_packages.py undo --run"));
    const std::string log = read_input(root["log"].string(), 1U << 20U).value_or("");
    EXPECT_THAT(log, AllOf(HasSubstr("pip was given -m pip install torch=="), HasSubstr("has no NVIDIA GPU")));
    EXPECT_FALSE(user.exists(journal));
}

TEST_F(Install, FailsWhenTheStepsPassAndNothingWasInstalled) {
    user.file("hook", "exit 0");
    EXPECT_THAT(expect_exit(1, {"--yes"}), HasSubstr("the verification failed"));
    EXPECT_FALSE(user.exists(journal));
}

TEST_F(Install, ChangesNothingInADryRunOrWithNobodyToAsk) {
    EXPECT_THAT(expect_exit(0, {"--dry-run", "--yes"}), HasSubstr("pip install torch=="));
    EXPECT_THAT(expect_exit(2, {}), HasSubstr("add --yes"));
    EXPECT_EQ(user.read("notes"), "");
    EXPECT_FALSE(user.exists(".local") || user.exists(".cache"));
}

TEST_F(Install, RefusesAnotherMachine) {
    EXPECT_THAT(expect_exit(2, {"--yes", "--os", "debian12"}), HasSubstr("--os describes another machine"));
    EXPECT_THAT(expect_exit(2, {"--yes", "--from", "notes"}), HasSubstr("--from describes another machine"));
    const bool is_arm = make_native_host()->identity().arch == CpuArch::Aarch64;
    EXPECT_THAT(expect_exit(2, {"--dry-run", "--arch", is_arm ? "x86_64" : "aarch64"}), HasSubstr("this machine is"));
    EXPECT_THAT(expect_exit(2, {"--dry-run", "--gpu", "A100", "--driver", "none"}), HasSubstr("GPU that is not here"));
    expect_exit(0, {"--dry-run", "--gpu", "A100", "--driver", "580.95.05"});
}

TEST_F(Install, RefusesFlagsThatContradictTheGpuOrItsDriver) {
    add_h200();
    EXPECT_THAT(expect_exit(2, {"--dry-run", "--gpu", "A100"}), HasSubstr("no GPU like 'A100'"));
    EXPECT_THAT(expect_exit(2, {"--dry-run", "--driver", "570"}), HasSubstr("driver is 580.178.04, not 570"));
    expect_exit(0, {"--dry-run", "--gpu", "H200", "--driver", "580"});
}

TEST_F(Install, AsksAboutARemovalSeparately) {
    add_cpu_torch();
    EXPECT_THAT(expect_exit(2, {"--yes"}), HasSubstr("add --allow-removal"));
    EXPECT_EQ(user.read("notes"), "");
    expect_exit(0, {"--yes", "--allow-removal"});
    EXPECT_EQ(user.read("notes"), "wheel;uninstall;install;");
}

TEST_F(Install, AsksOnATerminalAndLendsItToTheSteps) {
    if (find_tool("script").empty()) {
        GTEST_SKIP() << "script is not on PATH";
    }
    add_cpu_torch();
    user.file("hook", "read -r password </dev/tty; note \"$password\"");
    const auto typing = [&](const std::string& keys) {
        const std::string line = R"(printf "$1" | "$0" -qec "$2" /dev/null)";
        return run_process({.arguments = {"/bin/sh", "-c", line, find_tool("script"), keys,
                                          "'" + join(user.command(arguments({})), "' '") + "'"},
                            .timeout_seconds = 300});
    };
    EXPECT_EQ(typing(R"(y\nn\n)").code, 1);
    EXPECT_EQ(user.read("notes"), "");
    EXPECT_EQ(typing(R"(y\nyes\nsesame\n)").code, 0);
    EXPECT_EQ(user.read("notes"), "wheel;uninstall;install;sesame;");
}

TEST_F(Install, GoesOnAfterAFailureWithTheReleaseThatItRemoved) {
    add_cpu_torch();
    user.file("hook", "rm \"$HOME/hook\"; exit 7");
    EXPECT_THAT(expect_exit(1, {"--yes", "--allow-removal"}), HasSubstr("Step 2 failed: it exited with status 7"));
    EXPECT_THAT(expect_exit(0, {"--yes", "--allow-removal"}), HasSubstr("pip was given -m pip install torch==2.7.1"));
    EXPECT_EQ(user.read("notes"), "wheel;uninstall;install;wheel;uninstall;install;");
}

TEST_F(Install, RefusesASecondRunAndGoesOnAfterAKill) {
    add_cpu_torch();
    user.file("hook", "rm \"$HOME/hook\"; while echo working; do sleep 0.1; done; exit 1");
    {
        const Background first(user.command(arguments({"--yes", "--allow-removal"})), user.path("first.log"));
        ASSERT_TRUE(eventually([&] { return !user.exists("hook"); }));
        EXPECT_THAT(expect_exit(2, {"--yes"}), HasSubstr("another cudacheck install, fix or undo is running"));
    }
    EXPECT_THAT(expect_exit(0, {"--yes", "--allow-removal"}), HasSubstr("1 of 3 steps done"));
    EXPECT_EQ(user.read("notes"), "wheel;uninstall;install;uninstall;install;");
}

TEST_F(Install, PassesAnInterruptOnAndGoesOnAfterIt) {
    user.file("hook", R"(rm "$HOME/hook"; trap 'note stopped; exit 1' TERM
        read -r _ _ _ shell _ </proc/$PPID/stat; read -r _ _ _ cudacheck _ </proc/$shell/stat;
 kill -TERM "$cudacheck"; while :; do sleep 0.1; done)");
    EXPECT_THAT(expect_exit(1, {"--yes"}), HasSubstr("Step 1 was interrupted"));
    expect_exit(0, {"--yes"});
    EXPECT_EQ(user.read("notes"), "install;stopped;install;");
}

TEST_F(Install, AJournalOfFormatOneGoesOnPastARestartTheDesktopAndAManualStep) {
    put_first_format_journal();
    EXPECT_THAT(expect_exit(2, {"--yes"}), HasSubstr("add --stop-desktop"));
    EXPECT_THAT(expect_exit(3, {"--yes", "--stop-desktop"}), HasSubstr("Restart the machine first"));
    user.file("proc/sys/kernel/random/boot_id", "second-boot\n");
    user.variables["DISPLAY"] = ":0";
    EXPECT_THAT(expect_exit(1, {"--yes", "--stop-desktop"}), HasSubstr("the desktop that it runs in"));
    user.variables.erase("DISPLAY");
    EXPECT_THAT(expect_exit(3, {"--yes", "--stop-desktop"}), HasSubstr("Do step 5 by hand"));
    expect_exit(0, {"--yes", "--continue"});
    EXPECT_EQ(user.read("notes"), "desktop green;verified green;");
    EXPECT_THAT(user.run({"undo", "--yes"}).out, HasSubstr("backup-1"));
    EXPECT_EQ(user.read("notes"), "desktop green;verified green;unedited;");
}

TEST_F(Install, AJournalOfFormatOneLosesItsPasswordsAndBlindDeletionsAndAsksBeforeRestartingDocker) {
    put_first_format_journal();
    std::string text = replace_all(user.read(journal), "note desktop $COLOUR",
                                   "note https://u:hunter2@host/ systemctl restart docker");
    user.file(journal, replace_all(text, R"(["note unedited"])", R"(["rm -f /usr/include/cudnn*.h"])"));
    EXPECT_THAT(expect_exit(2, {"--yes", "--stop-desktop"}), HasSubstr("add --stop-containers"));
    const std::string output = expect_exit(3, {"--yes", "--stop-desktop", "--stop-containers", "--continue"});
    EXPECT_THAT(output + user.read(journal), AllOf(Not(HasSubstr("hunter2")), Not(HasSubstr("cudnn*"))));
    EXPECT_EQ(user.read("notes"), "https://host/ systemctl restart docker;");
}

TEST_F(Install, AJournalOfFormatOneGoesOnToARemovalOnlyIfOneHasBegun) {
    put_first_format_journal();
    const std::string text = replace_all(user.read(journal), "stops_desktop", "removes");
    user.file(journal, text);
    EXPECT_THAT(expect_exit(0, {"--dry-run"}), HasSubstr("without a way back"));
    user.file(journal, replace_all(text, R"("licence")", R"("removes")"));
    EXPECT_THAT(expect_exit(0, {"--dry-run"}), HasSubstr("Going on with the install"));
}

TEST_F(Install, AJournalOfFormatOneIsVerifiedWithoutTheProgramThatWroteIt) {
    put_first_format_journal();
    const std::string text =
        replace_all(user.read(journal), "note verified $COLOUR", "/gone/cudacheck verify --toolkit");
    user.file(journal,
              replace_all(replace_all(text, "note desktop $COLOUR", user.path("env/bin/python -m pip install torch")),
                          R"("manual": true)", R"("manual": false)"));
    EXPECT_THAT(expect_exit(0, {"--yes", "--stop-desktop", "--continue"}), HasSubstr("has no NVIDIA GPU"));
}

TEST_F(Install, UndoLeavesWhatWasThereBeforeTheStep) {
    user.script("env/bin/python", replace_all(fake_python, "show) exit 1", "show) exit 0"));
    EXPECT_THAT(expect_exit(0, {"--yes"}), Not(HasSubstr("pip uninstall")));
}

TEST_F(Install, StopsAfterAStepThatNeedsARestart) {
    put_first_format_journal();
    std::string text = replace_all(user.read(journal), R"("begun": 3)", R"("begun": 2)");
    text = replace_all(replace_all(text, R"("finished": 3)", R"("finished": 2)"), R"(reboot": true,
)",
                       R"(reboot": false,
)");
    user.file(journal, text);
    EXPECT_THAT(expect_exit(3, {"--yes", "--stop-desktop"}), HasSubstr("Restart the machine, then"));
    EXPECT_THAT(expect_exit(3, {"--yes", "--stop-desktop"}), HasSubstr("Restart the machine first"));
    EXPECT_EQ(user.read("notes"), "driver;");
}

TEST_F(Install, KeepsAJournalThatIsDamagedOrForSomethingElseAndSaysSo) {
    put_first_format_journal();
    const std::string good = user.read(journal);
    const std::string today = make_native_host()->today().str();
    int run = 0;
    for (const auto& [text, reason] : {std::pair(good.substr(0, 300), "is damaged"),
                                       {replace_all(good, R"("finished": 3)", R"("finished": 9)"), "is damaged"},
                                       {replace_all(good, "=pytorch", "=jax"), "other flags"},
                                       {replace_all(good, "24.04", "22.04"), "another machine"},
                                       {replace_all(good, today, "2001-01-01"), "too old"}}) {
        add_cpu_torch();
        user.file(journal, text);
        EXPECT_THAT(expect_exit(0, {"--yes", "--allow-removal"}), HasSubstr(reason));
        EXPECT_EQ(user.read(fmt::format(".local/state/cudacheck/install/{}-{}/earlier-journal.json", today, ++run)),
                  text);
    }
    EXPECT_THAT(user.read("notes"), Not(HasSubstr("desktop")));
}

TEST_F(Install, LeavesAJournalOfANewerFormatAloneUnlessToldToRestart) {
    user.file(journal, R"({"format": 3})");
    EXPECT_THAT(expect_exit(2, {"--yes"}), HasSubstr("a newer cudacheck"));
    EXPECT_EQ(user.read(journal), R"({"format": 3})");
    expect_exit(0, {"--yes", "--restart"});
}

TEST_F(Install, FetchesAnArchiveBacksUpWhatItEditsAndHandsItsVariablesOn) {
    if (find_tool("xz").empty() || make_native_host()->identity().arch != CpuArch::X86_64) {
        GTEST_SKIP() << "it needs xz and x86_64";
    }
    user.script("top/bin/nvcc", R"([ $# = 1 ] || note "$CUDA_HOME"; echo 'release 12.6, V12.6.85')");
    const std::string archive =
        run_process({.arguments = {find_tool("tar"), "-cJ", "-C", user.path(), "top"}, .timeout_seconds = 300}).out;
    user.file("data/toolkit-archives.json", fmt::format(R"({{"format": 1, "updated": "2026-12-25", "sources": {{}},
                  "root": "https://developer.download.nvidia.com/compute/cuda/redist", "releases": [{{"version":
                  "12.6.3", "platform": "linux-x86_64", "components": [["cuda_nvcc", "12.6.85", "{}", {}]]}}]}})",
                                                        Checksum::of(Checksum::Kind::Sha256, archive), archive.size()));
    user.script("bin/gcc", "echo 'gcc (GCC) 13.2.0'");
    user.script("bin/g++", "echo 'g++ (GCC) 13.2.0'");
    user.file(".bashrc", "# mine\n");
    const std::string name = "cuda_nvcc-linux-x86_64-12.6.85-archive.tar.xz";
    WebServer server;
    server.serve("/compute/cuda/redist/cuda_nvcc/linux-x86_64/" + name, {{.status = 404}, {.body = archive}});
    request = {"--prefix", user.path("cuda"), "--mirror",      server.url(), "--data-dir",
               "data",     "--yes",           "--skip-checks", "--dir",      user.path("kept")};

    EXPECT_THAT(expect_exit(1, {}), AllOf(HasSubstr("Step 2 failed"), HasSubstr("404")));
    EXPECT_THAT(expect_exit(0, {}), HasSubstr("cudacheck undo"));
    EXPECT_TRUE(user.exists("kept/" + name));
    EXPECT_EQ(user.read("notes"), user.path("cuda") + ";");
    EXPECT_THAT(user.read(".bashrc"), HasSubstr("toolkit.sh"));
    const std::string today = make_native_host()->today().str();
    EXPECT_EQ(user.read(".local/state/cudacheck/install/" + today + "-1/backup-2-.bashrc"), "# mine\n");
    EXPECT_EQ(user.run({"undo", "--yes"}).code, 0);
    EXPECT_EQ(user.read(".bashrc"), "# mine\n");
}

} // namespace
} // namespace cudacheck::testing::installing
