
#include "installer/actions.hpp"
#include "support/steps.hpp"
#include "support/user_site.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Shell = UserSite;

TEST_F(Shell, PlainWordsStayBareAndTheHomeFolderStaysLive) {
    EXPECT_EQ(typed({step_running({{"~/my env/python", "torch==2.4.1", "numpy<2", ""}})}),
              "~/'my env/python' torch==2.4.1 'numpy<2' ''\n");
}

TEST_F(Shell, PowerShellCallsAQuotedProgram) {
    machine.system.family = OsFamily::Windows;
    EXPECT_EQ(typed({step_running({{R"(C:\O'Neil Jr\python.exe)", "-m", "numpy<2", "-log:a.txt"}})}),
              R"(& 'C:\O''Neil Jr\python.exe' -m 'numpy<2' '-log:a.txt')"
              "\n");
}

TEST_F(Shell, AMirrorReplacesNvidiasHostAlone) {
    options.mirror = "http://mirror.test/nv/";
    EXPECT_EQ(mirrored("https://developer.download.nvidia.com/compute/a.run", options),
              "http://mirror.test/nv/compute/a.run");
    EXPECT_EQ(mirrored("https://example.org/x.nvidia.com/a", options), "https://example.org/x.nvidia.com/a");
}

TEST_F(Shell, ADownloadSaysWhichFilesHaveNoChecksum) {
    const Step step = download_step(
        "Get", {{.url = "https://a.test/x", .file = "x", .md5 = "00"}, {.url = "https://a.test/y", .file = "y"}}, site);
    EXPECT_EQ(step.note, "No checksum is known for y.");
    EXPECT_EQ(scripted(step).downloads.size(), 2U);
}

TEST_F(Shell, WindowsPathIsEditedAsStoredAndForAllUsersOnlyWhereItMustBe) {
    machine.system.family = OsFamily::Windows;
    const remedy::EditSearchPath own{.variable = "PATH", .prepend = {R"(D:\cuda\bin)"}};
    const Step step = steps_for(own, site).at(0);
    EXPECT_FALSE(step.needs_root());
    EXPECT_THAT(scripted(step).all_commands(),
                ::testing::Contains(AllOf(HasSubstr("HKCU"), HasSubstr("DoNotExpandEnvironmentNames"),
                                          HasSubstr("ExpandString"), Not(HasSubstr("setx")))));

    machine.toolkits.items = {{.path = R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v11.8)", .active = true}};
    EXPECT_TRUE(steps_for(own, site).at(0).needs_root());
    machine.system.user.can_become_root = false;
    EXPECT_FALSE(steps_for(own, site).at(0).needs_root());
}

TEST_F(Shell, AFixIsWrittenForTheUsersOwnShell) {
    EXPECT_EQ(commands_of(steps_for(remedy::UnsetVariable{"A"}, site)), "unset A\n");
    machine.system.user.shell = "zsh";
    EXPECT_THAT(scripted(steps_for(remedy::SetVariable{"A", "b", true}, site).at(0)).edits,
                ::testing::Contains("~/.zshrc"));
    machine.system.user.shell = "fish";
    EXPECT_EQ(typed(steps_for(remedy::SetVariable{"A", "b's"}, site)), "set -gx A 'b\\'s'\n");
}

} // namespace
} // namespace cudacheck::testing
