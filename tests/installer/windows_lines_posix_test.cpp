#include "installer/archive.hpp"

#include "cudacheck/core/checksum.hpp"
#include "installer/own_folder.hpp"
#include "installer/user_site.hpp"
#include "support/shells.hpp"

namespace cudacheck::testing {
namespace {

/// Runs lines that are meant for Windows in PowerShell on Linux.
class WindowsLines : public UserSite {
protected:
    void SetUp() override {
        if (find_tool("pwsh").empty()) {
            GTEST_SKIP() << "pwsh is not on PATH";
        }
        machine.system.family = OsFamily::Windows;
        home.script("bin/powershell", "exec '" + find_tool("pwsh") + "' \"$@\"");
        home.script("bin/tar.exe", "exec tar \"$@\"");
    }

    /// Like cmd, this passes what stands between double quotes unchanged.
    bool run(const std::vector<std::string>& commands) const {
        const ProcessResult result = home.sh({replace_all(join(commands, "\n"), "\\", "\\\\")});
        return result.succeeded();
    }

    ShellHome home;
};

TEST_F(WindowsLines, AFolderIsTakenOnlyIfItIsNewOrOursOfTheSameVersion) {
    const auto take = [&](const char* path, const char* content) {
        return run(own_folder_step({path, content}, false, machine.system).commands);
    };
    home.file("used/notes.txt");
    EXPECT_FALSE(take("used", "CUDA 12.6.3"));
    EXPECT_TRUE(take("new", "CUDA 12.6.3"));
    EXPECT_TRUE(take("new", "CUDA 12.6.3"));
    EXPECT_FALSE(take("new", "CUDA 13.0.2"));
}

TEST_F(WindowsLines, UndoingCudnnBringsBackWhatItReplacedAndSparesTheRest) {
    const Steps steps = cudnn_archive_steps({v("9.10.2.21"), 12}, v("12.6"), "cuda", false, site);
    for (const char* file : {"top/bin/x64/cudnn64_9.dll", "top/include/cudnn.h", "top/lib/x64/cudnn.lib"}) {
        home.file(file, "new");
    }
    home.sh({"tar -cf " + steps.at(0).downloads.at(0).file + " top"});
    home.file("cuda/include/cudnn.h", "old");
    home.file("cuda/bin/cudnn64_8.dll", "old");

    ASSERT_TRUE(run(steps.at(1).commands));
    EXPECT_EQ(home.read("cuda/include/cudnn.h") + home.read("cuda/bin/cudnn64_9.dll"), "newnew");
    ASSERT_TRUE(run(steps.at(1).undo));
    EXPECT_EQ(home.read("cuda/include/cudnn.h") + home.read("cuda/bin/cudnn64_8.dll"), "oldold");
    EXPECT_FALSE(home.exists("cuda/bin/cudnn64_9.dll"));
}

TEST_F(WindowsLines, AnEditIsUndoneOnlyWhileTheFileIsAsTheStepLeftIt) {
    const FileEdit edit{home.file("file", "later"), home.file("copy", "before"),
                        Checksum::of(Checksum::Kind::Sha256, "after")};
    EXPECT_TRUE(run({undo_command(machine.system, edit)}));
    EXPECT_EQ(home.read("file"), "later");
    home.file("file", "after");
    EXPECT_TRUE(run({undo_command(machine.system, edit)}));
    EXPECT_EQ(home.read("file"), "before");
}

} // namespace
} // namespace cudacheck::testing
