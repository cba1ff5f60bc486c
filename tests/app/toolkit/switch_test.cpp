#include "cudacheck/app/toolkit.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/stored_variables.hpp"
#include "support/fake_software.hpp"
#include "support/tables.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::ThrowsMessage;
using ::testing::UnorderedElementsAre;

class Toolkits : public ::testing::Test {
protected:
    /// As the shell would.
    ToolkitChange eval(const std::string& name) {
        ToolkitChange change = toolkit_environment(context, {name});
        for (const auto& [variable, text] : change.variables) {
            text.empty() ? host.unset(variable) : host.set(variable, text);
        }
        return change;
    }

    ToolkitChange use(const std::string& name) {
        ToolkitChange change = prepare_use(context, {name});
        for (const FileChange& file : change.lasting.files) {
            file.is_program ? host.program(file.path, "") : host.file(file.path, file.content.value_or(""));
        }
        return change;
    }

    std::string value(const std::string& name) const { return host.variable(name).value_or("unset"); }
    std::string text_of(const std::string& path) const { return host.read(path).value_or("missing"); }

    FakeHost host;
    Context context{host, embedded_tables()};
};

class LinuxToolkits : public Toolkits {
protected:
    LinuxToolkits() {
        host.set("HOME", "/home/user");
        host.folder("/home/user");
        host.program("/usr/bin/python3", "");
        add_toolkit(host, "/usr/local/cuda-12.4", "12.4.131");
        add_toolkit(host, "/usr/local/cuda-11.8", "11.8.89");
        host.link("/usr/local/cuda", "cuda-11.8");
    }

    void add_conda(const std::string& prefix, const std::string& version) {
        host.program(prefix + "/bin/nvcc", nvcc_banner(version));
        host.program(prefix + "/bin/python3", "");
        host.file(prefix + "/conda-meta/cuda-nvcc-" + version + "-0.json");
        host.file(prefix + "/targets/x86_64-linux/lib/libcudart.so.13");
        host.link(prefix + "/lib/libcudart.so.13", "../targets/x86_64-linux/lib/libcudart.so.13");
    }

    const std::string env = "/home/user/.conda/envs/new";
};

TEST_F(LinuxToolkits, AreListedNewestFirstWithWhatInstalledThem) {
    add_conda(env, "13.0.88");
    add_toolkit(host, "/home/user/.local/opt/cuda-12.6", "12.6.85");
    host.file("/home/user/.local/opt/cuda-12.6/.cudacheck", "CUDA 12.6.3\n");
    host.set("PATH", "/usr/local/cuda/bin:/usr/bin");
    use("12.4");
    const ToolkitList list = list_toolkits(context, {});
    Words rows;
    for (const Toolkit& one : list.machine.toolkits) {
        rows.push_back(one.version->str() + " " + std::string(name_of(one.origin)) + (one.active ? " *" : ""));
    }
    EXPECT_THAT(rows, ElementsAre("13.0.88 conda", "12.6.85 archive", "12.4.131 unknown", "11.8.89 unknown *"));
    EXPECT_EQ(list.chosen, "/usr/local/cuda-12.4");
}

TEST_F(LinuxToolkits, ANameMustFitExactlyOne) {
    add_toolkit(host, "/opt/cuda-12.6", "12.6.85");
    EXPECT_THAT([&] { eval("12"); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("/opt/cuda-12.6"), HasSubstr("/usr/local/cuda-12.4"))));
    EXPECT_THAT([&] { eval("12.8"); }, ThrowsMessage<InputError>(HasSubstr("cudacheck plan --toolkit --cuda 12.8")));
    EXPECT_THAT([&] { eval("1"); }, ThrowsMessage<InputError>(HasSubstr("no CUDA 1 was found")));
    EXPECT_THAT([&] { eval("/home/user"); }, ThrowsMessage<InputError>(HasSubstr("no toolkit's folder")));
    EXPECT_EQ(eval("/usr/local/cuda/").toolkit.path, "/usr/local/cuda-11.8");
}

TEST_F(LinuxToolkits, AFolderThatWasUsedIsFoundByItsVersion) {
    add_toolkit(host, "/data/mine", "12.9.86");
    use("/data/mine");
    use("11.8");
    EXPECT_EQ(eval("12.9").toolkit.path, "/data/mine");
}

TEST_F(LinuxToolkits, SwitchingLeavesOneEntryOnEachPathAndNoneOfTheOld) {
    for (const char* folder : {"11.8/include", "12.4/include", "11.8/extras/CUPTI/lib64", "12.4/extras/CUPTI/lib64"}) {
        host.folder(std::string("/usr/local/cuda-") + folder);
    }
    host.set("PATH", "/usr/local/cuda/bin/:/usr/bin:/usr/local/cuda-10.2/bin:/usr/local/cuda-11.8/bin");
    host.set("LD_LIBRARY_PATH",
             "/usr/local/cuda/compat:/usr/local/cuda/lib64:/usr/local/cuda/extras/CUPTI/lib64:/mine");
    host.set("CPATH", "/usr/local/cuda-11.8/include");
    host.set("CUDACXX", "/usr/local/cuda/bin/nvcc");
    for (const char* name : {"12.4", "11", "12", "12.4"}) {
        eval(name);
    }
    EXPECT_EQ(value("PATH"), "/usr/local/cuda-12.4/bin:/usr/bin");
    EXPECT_EQ(value("LD_LIBRARY_PATH"),
              "/usr/local/cuda-12.4/lib64:/usr/local/cuda-12.4/extras/CUPTI/lib64:/usr/local/cuda/compat:/mine");
    EXPECT_EQ(value("CPATH"), "/usr/local/cuda-12.4/include");
    EXPECT_EQ(value("CUDACXX"), "/usr/local/cuda-12.4/bin/nvcc");
    EXPECT_EQ(value("CUDA_HOME"), "/usr/local/cuda-12.4");
    EXPECT_EQ(value("CUDA_ROOT"), "unset");
}

TEST_F(LinuxToolkits, TheDistributionsNeitherDropsNorMovesUsrBin) {
    host.program("/usr/bin/nvcc", nvcc_banner("12.0.140"));
    host.set("PATH", "/venv/bin:/usr/bin");
    eval("12.4");
    EXPECT_EQ(value("PATH"), "/usr/local/cuda-12.4/bin:/venv/bin:/usr/bin");
    eval("12.0");
    EXPECT_EQ(value("PATH"), "/venv/bin:/usr/bin");
    EXPECT_EQ(value("LD_LIBRARY_PATH"), "unset");
    use("12.0");
    EXPECT_THAT(text_of("/home/user/.config/cudacheck/toolkit.sh"),
                AllOf(HasSubstr("CUDA_HOME=/usr\n"), Not(HasSubstr("/usr/bin")), Not(HasSubstr("export PATH"))));
}

TEST_F(LinuxToolkits, WhatIsNoToolkitsAloneStaysOnThePaths) {
    add_conda(env, "13.0.88");
    host.set("CONDA_PREFIX", env);
    host.file("/usr/local/cuda-11.8/venv/pyvenv.cfg");
    host.file("/opt/app/lib/libcudart.so.11.0");
    host.set("PATH", env + "/bin:/usr/local/cuda-11.8/venv/bin:/usr/bin");
    host.set("LD_LIBRARY_PATH", "/opt/app/lib");
    eval("12.4");
    EXPECT_EQ(value("PATH"), "/usr/local/cuda-12.4/bin:" + env + "/bin:/usr/local/cuda-11.8/venv/bin:/usr/bin");
    EXPECT_EQ(value("LD_LIBRARY_PATH"), "/usr/local/cuda-12.4/lib64:/opt/app/lib");
}

TEST_F(LinuxToolkits, ACondaEnvironmentsPythonHidesNoOtherAndGoesAgain) {
    add_conda(env, "13.0.88");
    eval("13");
    eval("13");
    EXPECT_EQ(value("PATH"), "/usr/bin:" + env + "/bin");
    EXPECT_EQ(value("LD_LIBRARY_PATH"), env + "/targets/x86_64-linux/lib");
    eval("12.4");
    EXPECT_EQ(value("PATH"), "/usr/local/cuda-12.4/bin:/usr/bin");
    EXPECT_EQ(value("LD_LIBRARY_PATH"), "/usr/local/cuda-12.4/lib64");
}

TEST_F(LinuxToolkits, AnActiveEnvironmentsNvccIsPassedOnlyByALauncher) {
    add_conda(env, "13.0.88");
    add_conda("/active", "13.1.80");
    host.set("CONDA_PREFIX", "/active");
    host.set("PATH", "/active/bin:/usr/bin");
    EXPECT_EQ(eval("13.0").status, InstallEnd::Failed);
    EXPECT_EQ(value("PATH"), "/active/bin:/usr/bin");
    use("13.0");
    EXPECT_EQ(eval("13.0").status, InstallEnd::Ok);
    EXPECT_THAT(value("PATH"),
                ::testing::MatchesRegex("/home/user/.config/cudacheck/nvcc-........:/active/bin:/usr/bin"));
}

TEST_F(LinuxToolkits, UseTakesOverAPlansLineAndKeepsAllElse) {
    host.file("/home/user/.bashrc",
              "one\r\nif [ -f ~/.config/cudacheck/toolkit.sh ]; then . ~/.config/cudacheck/toolkit.sh; fi\r\ntwo");
    host.file("/home/user/.config/cudacheck/toolkit.sh",
              "export CUDA_HOME=/usr/local/cuda-11.8\nexport PATH=/usr/local/cuda-11.8/bin:\"$PATH\"\nunset OTHER\n");
    EXPECT_EQ(list_toolkits(context, {}).chosen, "/usr/local/cuda-11.8");
    use("12.4");
    EXPECT_EQ(text_of("/home/user/.bashrc"),
              "one\r\n# >>> cudacheck toolkit >>>\n[ ! -f ~/.config/cudacheck/toolkit.sh ] || . "
              "~/.config/cudacheck/toolkit.sh\n# <<< cudacheck toolkit <<<\ntwo\n");
    EXPECT_THAT(text_of("/home/user/.config/cudacheck/toolkit.sh"), ::testing::StartsWith("unset OTHER\n# >>>"));
    EXPECT_THAT(use("12.4").lasting.files, IsEmpty());
}

TEST_F(LinuxToolkits, UseNamesTheLaterLinesThatOverrideIt) {
    host.file("/home/user/.bashrc",
              "export CUDA_HOME=/earlier\n# >>> cudacheck toolkit >>>\n"
              "export PATH=/usr/local/cuda/bin:$PATH\n# export CUDA_HOME=/old\n"
              "export PATH=$CUDA_HOME/bin:$PATH\nexport CUDA_VISIBLE_DEVICES=0\nmodule load cuda\n");
    host.file("/home/user/.bash_profile", "umask 022\n");
    EXPECT_THAT(use("12.4").notes, ElementsAre(HasSubstr("Line 5 of /home/user/.bashrc"), HasSubstr("Line 9 of"),
                                               HasSubstr(".bash_profile does not read ~/.bashrc")));
}

TEST_F(LinuxToolkits, EachShellGetsTheFileThatItReads) {
    host.set("SHELL", "/bin/zsh");
    host.set("ZDOTDIR", "/home/user/z");
    use("12.4");
    EXPECT_THAT(text_of("/home/user/z/.zshrc"), HasSubstr(">>> cudacheck"));
    host.set("SHELL", "/usr/bin/fish");
    host.set("XDG_CONFIG_HOME", "/config");
    host.file("/config/fish/config.fish", "set -gx CUDA_HOME /old\n");
    EXPECT_THAT(use("11.8").notes, ElementsAre(HasSubstr("Line 1 of /config/fish/config.fish")));
    EXPECT_THAT(text_of("/config/fish/conf.d/cudacheck-toolkit.fish"), HasSubstr("CUDA_HOME /usr/local/cuda-11.8"));
    EXPECT_THAT(text_of("/home/user/.config/cudacheck/toolkit.sh"), HasSubstr("CUDA_HOME=/usr/local/cuda-11.8"));
    host.set("SHELL", "/bin/tcsh");
    EXPECT_EQ(use("12.4").status, InstallEnd::Refused);
}

TEST_F(LinuxToolkits, AStartUpFileThatCannotBeReadIsNotReplaced) {
    host.file("/home/user/.bashrc", "mine");
    host.deny("/home/user/.bashrc");
    EXPECT_THROW(use("12.4"), InputError);
}

class WindowsToolkits : public Toolkits {
protected:
    WindowsToolkits() {
        host.id.family = OsFamily::Windows;
        host.id.working_folder = R"(C:\Users\user)";
        host.set("USERPROFILE", R"(C:\Users\user)");
        add_toolkit(host, older, "12.4.131");
        add_toolkit(host, newer, "13.0.88");
        host.folder(newer + R"(\bin\x64)");
        host.set("PATH", older + R"(\bin;C:\Windows)");
        host.registry(variables_key(true), "Path", R"(%CUDA_PATH%\bin;%SystemRoot%;)" + older + R"(\libnvvp)");
        host.registry(variables_key(true), "CUDA_PATH", older);
        host.registry(variables_key(false), "Path", R"(%USERPROFILE%\tools;")" + older + R"(\bin\")");
    }

    static Words stored_by(const ToolkitChange& change) {
        Words all;
        for (const StoredVariable& one : change.lasting.stored) {
            all.push_back((one.for_all_users ? "system " : "user ") + one.name + "=" + one.value.value_or("deleted"));
        }
        return all;
    }

    const std::string older = R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.4)";
    const std::string newer = R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v13.0)";
};

TEST_F(WindowsToolkits, SwitchInOneTerminal) {
    EXPECT_THAT(eval("13").script, HasSubstr("$env:CUDA_PATH = '" + newer + "'\n"));
    EXPECT_EQ(value("PATH"), newer + R"(\bin;)" + newer + R"(\bin\x64;C:\Windows)");
    eval("12");
    EXPECT_EQ(value("PATH"), older + R"(\bin;C:\Windows)");
}

TEST_F(WindowsToolkits, AnAdministratorChangesTheSystemsPathAndExpandsNothing) {
    host.id.is_root = true;
    host.registry(variables_key(false), "CUDA_PATH", older);
    EXPECT_THAT(stored_by(use("13")),
                UnorderedElementsAre("system Path=" + newer + R"(\bin;)" + newer + R"(\bin\x64;%SystemRoot%)",
                                     R"(user Path=%USERPROFILE%\tools)", "system CUDA_PATH=" + newer,
                                     "user CUDA_PATH=deleted", "user CUDA_HOME=" + newer));
}

TEST_F(WindowsToolkits, AUserCannotOutrankTheSystemsPath) {
    const ToolkitChange change = use("13");
    EXPECT_EQ(change.status, InstallEnd::Refused);
    EXPECT_THAT(stored_by(change), IsEmpty());
}

TEST_F(WindowsToolkits, AUsersOwnToolkitNeverGoesOnTheSystemsPath) {
    const std::string own = R"(C:\Users\user\AppData\Local\Programs\cuda-11.8)";
    add_toolkit(host, own, "11.8.89");
    host.id.is_root = true;
    EXPECT_THAT(stored_by(use("11")),
                UnorderedElementsAre("system Path=%SystemRoot%", "user Path=" + own + R"(\bin;%USERPROFILE%\tools)",
                                     "user CUDA_PATH=" + own, "user CUDA_HOME=" + own));
}

TEST_F(WindowsToolkits, OnlyThatVersionsUninstallersRun) {
    for (const std::string package : {"CUDADevelopment_12.4", "CUDADevelopment_13.0", "Display.Driver"}) {
        host.registry(R"(HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall\{B2FE1952}_)" + package,
                      "UninstallString",
                      R"("C:\RunDll32.EXE" "C:\NVIDIA Corporation\NVI2.DLL",UninstallPackage )" + package);
    }
    const ToolkitChange change = prepare_removal(context, {"12.4"});
    ASSERT_EQ(change.steps.size(), 1U) << change.message;
    EXPECT_THAT(change.steps[0].commands,
                ElementsAre(R"(Start-Process C:\RunDll32.EXE -Wait -ArgumentList )"
                            R"('"C:\NVIDIA Corporation\NVI2.DLL",UninstallPackage CUDADevelopment_12.4')"));
    EXPECT_THAT(stored_by(change), ElementsAre(R"(user Path=%USERPROFILE%\tools)"));
}

TEST_F(WindowsToolkits, RemovingClearsEveryVariableThatASwitchSets) {
    host.registry(R"(HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall\{B2FE1952}_CUDADevelopment_12.4)",
                  "UninstallString", R"("C:\RunDll32.EXE" NVI2.DLL,UninstallPackage CUDADevelopment_12.4)");
    host.registry(variables_key(false), "CUDA_TOOLKIT_ROOT_DIR", older);
    host.registry(variables_key(false), "NVCC", older + R"(\bin\nvcc.exe)");
    host.registry(variables_key(false), "CUDA_DIR", newer);
    EXPECT_THAT(
        stored_by(prepare_removal(context, {"12.4"})),
        ElementsAre(R"(user Path=%USERPROFILE%\tools)", "user CUDA_TOOLKIT_ROOT_DIR=deleted", "user NVCC=deleted"));
}

} // namespace
} // namespace cudacheck::testing
