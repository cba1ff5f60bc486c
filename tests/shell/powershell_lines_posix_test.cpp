#include "installer/toolkit/archive.hpp"

#include "cudacheck/core/checksum.hpp"
#include "cudacheck/shell/file_edits.hpp"
#include "support/shells.hpp"
#include "support/user_site.hpp"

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
        home.script("bin/tar.exe", "exec tar \"$@\"");
    }

    bool run(const std::vector<std::string>& commands) const {
        const std::string lines =
            join(shell::guarded_for_powershell(commands, {}, "if ($LASTEXITCODE) { exit 1 }"), "\n");
        return home.run({find_tool("pwsh"), "-NoProfile", "-Command", "$ErrorActionPreference = 'Stop'\n" + lines})
            .succeeded();
    }

    ShellHome home;
};

TEST_F(WindowsLines, AFolderIsTakenOnlyIfItIsNewOrOursOfTheSameVersion) {
    const auto take = [&](const char* path, const char* content) {
        return run(scripted(own_folder_step({path, content}, false, site)).all_commands());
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
    home.sh({"tar -cf " + scripted(steps.at(0)).downloads.at(0).file + " top"});
    home.file("cuda/include/cudnn.h", "old");
    home.file("cuda/bin/cudnn64_8.dll", "old");

    ASSERT_TRUE(run(scripted(steps.at(1)).all_commands()));
    EXPECT_EQ(home.read("cuda/include/cudnn.h") + home.read("cuda/bin/cudnn64_9.dll"), "newnew");
    ASSERT_TRUE(run(scripted(steps.at(1)).undo));
    EXPECT_EQ(home.read("cuda/include/cudnn.h") + home.read("cuda/bin/cudnn64_8.dll"), "oldold");
    EXPECT_FALSE(home.exists("cuda/bin/cudnn64_9.dll"));
}

TEST_F(WindowsLines, AnEditIsUndoneOnlyWhileTheFileIsAsTheStepLeftIt) {
    const shell::FileEdit edit{home.file("file", "later"), home.file("copy", "before"),
                               Checksum::of(Checksum::Kind::Sha256, "after")};
    EXPECT_TRUE(run({shell::undo_command(machine.system, edit)}));
    EXPECT_EQ(home.read("file"), "later");
    home.file("file", "after");
    EXPECT_TRUE(run({shell::undo_command(machine.system, edit)}));
    EXPECT_EQ(home.read("file"), "before");
}

} // namespace
} // namespace cudacheck::testing
