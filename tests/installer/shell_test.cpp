#include "installer/shell.hpp"

#include "installer/user_site.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Shell = UserSite;

TEST_F(Shell, PlainWordsStayBareAndTheHomeFolderStaysLive) {
    EXPECT_EQ(shell::command(machine.system, {"~/my env/python", "torch==2.4.1", "numpy<2", ""}),
              "~/'my env/python' torch==2.4.1 'numpy<2' ''");
}

TEST_F(Shell, AWindowsLineIsDirectWhereBothShellsReadItAlike) {
    machine.system.family = OsFamily::Windows;
    EXPECT_EQ(shell::command(machine.system, {R"(C:\py\python.exe)", "-m", "pip", "numpy<2", "-log:a.txt"}),
              R"(C:\py\python.exe -m pip "numpy<2" "-log:a.txt")");
    EXPECT_THAT(shell::command(machine.system, {R"(C:\O'Neil Jr\python.exe)", "-V"}),
                HasSubstr(R"(; & 'C:\O''Neil Jr\python.exe' -V")"));
}

TEST_F(Shell, AWindowsLineHoldsNothingThatCmdOrPowerShellExpands) {
    machine.system.family = OsFamily::Windows;
    for (const std::string& line : {shell::command(machine.system, {"tool", "%PATH% $HOME `a` \"b\" !c!\n"}),
                                    shell::powershell(R"($a = "5%"; $a)")}) {
        const std::string_view script = *after(line, "\"");
        EXPECT_EQ(script.find_first_of("%$`\"!\n"), script.size() - 1) << line;
    }
}

TEST_F(Shell, AMirrorReplacesNvidiasHostAlone) {
    options.mirror = "http://mirror.test/nv/";
    EXPECT_EQ(shell::mirrored("https://developer.download.nvidia.com/compute/a.run", options),
              "http://mirror.test/nv/compute/a.run");
    EXPECT_EQ(shell::mirrored("https://example.org/x.nvidia.com/a", options), "https://example.org/x.nvidia.com/a");
}

TEST_F(Shell, ADownloadSaysWhichFilesHaveNoChecksum) {
    const Step step = shell::download_step(
        "Get", {{.url = "https://a.test/x", .file = "x", .md5 = "00"}, {.url = "https://a.test/y", .file = "y"}}, site);
    EXPECT_EQ(step.note, "No checksum is known for y.");
    EXPECT_EQ(step.downloads.size(), 2U);
}

TEST_F(Shell, WindowsPathIsEditedAsStoredAndForAllUsersOnlyWhereItMustBe) {
    machine.system.family = OsFamily::Windows;
    const remedy::EditSearchPath own{.variable = "PATH", .prepend = {R"(D:\cuda\bin)"}};
    const Step step = steps_for(own, site).at(0);
    EXPECT_FALSE(step.root);
    EXPECT_THAT(step.commands, ElementsAre(AllOf(HasSubstr("HKCU"), HasSubstr("DoNotExpandEnvironmentNames"),
                                                 HasSubstr("ExpandString"), Not(HasSubstr("setx")))));

    machine.toolkits.items = {{.path = R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v11.8)", .active = true}};
    EXPECT_TRUE(steps_for(own, site).at(0).root);
    machine.system.user.can_become_root = false;
    EXPECT_FALSE(steps_for(own, site).at(0).root);
}

TEST_F(Shell, AFixIsWrittenForTheUsersOwnShell) {
    EXPECT_EQ(commands_of(steps_for(remedy::UnsetVariable{"A"}, site)), "unset A\n");
    machine.system.user.shell = "zsh";
    EXPECT_THAT(steps_for(remedy::SetVariable{"A", "b", true}, site).at(0).edits, ::testing::Contains("~/.zshrc"));
    machine.system.user.shell = "fish";
    EXPECT_EQ(commands_of(steps_for(remedy::SetVariable{"A", "b's"}, site)), "set -gx A 'b\\'s'\n");
}

} // namespace
} // namespace cudacheck::testing
