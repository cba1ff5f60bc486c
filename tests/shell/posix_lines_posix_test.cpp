
#include "installer/environment/variables.hpp"
#include "support/shells.hpp"
#include "support/user_site.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;

class RealShell : public UserSite {
protected:
    /// What a new terminal has in the variable.
    std::string in_new_terminal(const std::string& name) const {
        return home.sh({". ~/.bashrc", "printf %s \"$" + name + "\""}).out;
    }

    Step toolkit_at(const std::string& folder, bool with_libraries) const {
        std::vector<remedy::EditSearchPath> paths{{.variable = "PATH", .prepend = {folder + "/bin"}}};
        if (with_libraries) {
            paths.push_back({.variable = "LD_LIBRARY_PATH", .prepend = {folder + "/lib64"}});
        }
        return lasting_variables_step({paths, {{"CUDA_HOME", folder}}}, site);
    }

    Step download(const std::string& md5) const {
        return download_step("Get", {{.url = "https://mirror.test/a b", .file = "a.bin", .md5 = md5}}, site);
    }

    ShellHome home;
};

constexpr const char* md5_of_abc = "900150983cd24fb0d6963f7d28e17f72";

TEST_F(RealShell, AnAwkwardFolderSurvivesTheStartUpFile) {
    for (const std::string& word : Words{"it's", "$(touch owned)", "\\n\\", "a\nb'"}) {
        ASSERT_TRUE(home.sh(scripted(toolkit_at("/opt/" + word, true)).all_commands()).succeeded()) << word;
        EXPECT_EQ(in_new_terminal("CUDA_HOME"), "/opt/" + word);
        EXPECT_EQ(in_new_terminal("LD_LIBRARY_PATH"), "/opt/" + word + "/lib64");
    }
    EXPECT_FALSE(home.exists("owned"));
}

TEST_F(RealShell, SettingsAreWrittenOnceAndANewToolkitReplacesTheOld) {
    home.file(".bashrc", "MINE=kept");
    home.sh(scripted(toolkit_at("/opt/old", true)).all_commands());
    const std::string startup = home.read(".bashrc");
    home.sh(scripted(steps_for(remedy::SetVariable{"NVCC_CCBIN", "g++-12", true}, site).at(0)).all_commands());
    home.sh(scripted(toolkit_at("~/new", false)).all_commands());
    home.sh(scripted(toolkit_at("~/new", false)).all_commands());

    EXPECT_EQ(home.read(".bashrc"), startup);
    EXPECT_EQ(in_new_terminal("PATH"), in_new_terminal("HOME") + "/new/bin:" + home.path("bin") + ":/usr/bin:/bin");
    EXPECT_EQ(in_new_terminal("LD_LIBRARY_PATH"), "");
    EXPECT_EQ(in_new_terminal("NVCC_CCBIN"), "g++-12");
    EXPECT_EQ(in_new_terminal("MINE"), "kept");

    home.sh({"rm ~/.config/cudacheck/toolkit.sh"});
    EXPECT_EQ(in_new_terminal("CUDA_HOME"), "");
    EXPECT_EQ(in_new_terminal("MINE"), "kept");
}

TEST_F(RealShell, OnlyTheNamedEntriesLeaveASearchPath) {
    const Steps fix = steps_for(remedy::EditSearchPath{.variable = "P", .prepend = {"/n"}, .remove = {"/a.*"}}, site);
    EXPECT_EQ(home.sh({"P='/a.*:/ab:/a.*/c:/a.*'", commands_of(fix), "printenv P"}).out, "/n:/ab:/a.*/c\n");
}

TEST_F(RealShell, ADownloadFallsBackOnWgetAndIsNotRepeated) {
    home.script("bin/curl", "exit 127");
    home.script("bin/wget", R"(echo "$4" >> calls; printf abc > "$3")");
    EXPECT_TRUE(home.sh(scripted(download(md5_of_abc)).all_commands()).succeeded());
    EXPECT_TRUE(home.sh(scripted(download(md5_of_abc)).all_commands()).succeeded());
    EXPECT_EQ(home.read("calls"), "https://mirror.test/a b\n");
    EXPECT_EQ(home.read("a.bin"), "abc");
}

TEST_F(RealShell, ACutDownloadNeverGetsItsName) {
    home.script("bin/curl", "printf a > a.bin.part; exit 18");
    home.script("bin/wget", "exit 127");
    const ProcessResult result = home.sh(scripted(download("")).all_commands());
    EXPECT_FALSE(result.succeeded());
    EXPECT_THAT(result.err, HasSubstr("Neither curl nor wget"));
    EXPECT_FALSE(home.exists("a.bin"));
}

TEST_F(RealShell, AFileWithTheWrongChecksumIsSetAside) {
    home.file("a.bin", "<html>Log in</html>");
    EXPECT_FALSE(home.sh(scripted(download(md5_of_abc)).all_commands()).succeeded());
    EXPECT_FALSE(home.exists("a.bin"));
    EXPECT_TRUE(home.exists("a.bin.bad"));
}

TEST_F(RealShell, CudnnGoesThroughTheLinksOfAnInstalledToolkit) {
    const Steps steps = steps_for(Selection{.method = Method::Archive, .cudnn = CudnnChoice{v("9.10.2.21"), 12}},
                                  {machine, {.prefix = home.path("it's cuda")}, embedded_tables()});
    home.file("top/include/cudnn.h", "header");
    home.file("top/lib/libcudnn.so.9", "library");
    home.file("it's cuda/targets/lib/libcudart.so");
    home.sh({"tar -cf " + scripted(steps.at(1)).downloads.at(0).file + " top", "cd it* && ln -sfn targets/lib lib64"});

    EXPECT_TRUE(home.sh(scripted(steps.at(2)).all_commands()).succeeded());
    EXPECT_EQ(home.read("it's cuda/targets/lib/libcudnn.so.9"), "library");
    EXPECT_EQ(home.read("it's cuda/include/cudnn.h"), "header");
    home.sh(scripted(steps.at(2)).undo);
    EXPECT_FALSE(home.exists("it's cuda/lib64/libcudnn.so.9"));
    EXPECT_TRUE(home.exists("it's cuda/lib64/libcudart.so"));
}

} // namespace
} // namespace cudacheck::testing
