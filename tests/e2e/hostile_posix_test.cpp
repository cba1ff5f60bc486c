#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"
#include "support/program.hpp"

#include <gmock/gmock.h>

#include <sys/stat.h>
#include <unistd.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;

class HostileMachine : public ::testing::Test {
protected:
    void toolkit(const std::string& folder) const {
        box.script(folder + "/bin/nvcc", "echo 'Cuda compilation tools, release 12.4, V12.4.131'");
    }

    /// A path with nothing at it, in a folder that exists.
    std::string vacant(const std::string& relative) const {
        std::string path = box.file(relative);
        EXPECT_EQ(unlink(path.c_str()), 0);
        return path;
    }

    /// Puts what `make` makes in the place of each file that the probes read, and expects them to finish.
    void expect_survival(int (*make)(const char* path)) {
        toolkit("usr/local/cuda");
        box.file("env/pyvenv.cfg", "version = 3.12.3\n");
        box.script("env/bin/python", "exit 1");
        for (const char* file : {"usr/local/cuda/include/crt/host_config.h", "usr/local/cuda/include/cudnn_version.h",
                                 "usr/local/cuda/version.json", "usr/local/cuda/lib64/libcudnn.so.9", "etc/os-release",
                                 "etc/ld.so.cache", "proc/driver/nvidia/version", "usr/local/cuda-11.8", "usr/bin/gcc",
                                 "usr/bin/nvidia-smi", "env/lib/python3.12/site-packages/torch/version.py"}) {
            ASSERT_EQ(make(vacant(file).c_str()), 0) << file;
        }
        box.set("PATH", "/usr/local/cuda/bin:/usr/bin");
        EXPECT_EQ(doctor({"--python", "/env"})["toolkits"].items().at(0)["version"].text(), "12.4.131");
        EXPECT_THAT(report.dump(), ::testing::Not(HasSubstr("in time")));
        EXPECT_TRUE(box.json({"inspect", "/usr/local"}).contains("files"));
    }

    /// The machine that `doctor` reports.
    JsonField doctor(std::vector<std::string> options = {}) {
        options.insert(options.begin(), {"doctor", "--timeout", "120"});
        report = box.json(options);
        return JsonField(report)["machine"];
    }

    /// Runs `script` in `sh`, with the program as `$0`.
    ProcessResult shell(const std::string& script) const {
        return run_process({.arguments = {"/usr/bin/env", "-C", box.path(), "CUDACHECK_SYSROOT=" + box.path(),
                                          "/bin/sh", "-c", script, built_file("cudacheck")},
                            .timeout_seconds = 300});
    }

    Sandbox box;
    Json report;
};

TEST_F(HostileMachine, LinkLoopsInPlaceOfFilesAreSurvived) {
    expect_survival([](const char* path) { return symlink(path, path); });
}

TEST_F(HostileMachine, LinksToAFolderAboveAreNotFollowedForEver) {
    expect_survival([](const char* path) { return symlink("..", path); });
}

TEST_F(HostileMachine, FifosInPlaceOfFilesDoNotBlock) {
    expect_survival([](const char* path) { return mkfifo(path, 0755); });
}

TEST_F(HostileMachine, UnreadableFilesAreSurvived) {
    // Not even root can read the first page of a process's memory.
    expect_survival([](const char* path) { return symlink("/proc/self/mem", path); });
}

TEST_F(HostileMachine, NvccIsFoundBehindTenThousandEntriesOfPath) {
    toolkit("opt/mine");
    std::string path;
    for (int index = 0; index < 10000; ++index) {
        path += "/" + std::to_string(index) + ":";
    }
    box.set("PATH", path + "/opt/mine/bin");
    EXPECT_TRUE(doctor()["toolkits"].items().at(0)["active"].flag());
}

TEST_F(HostileMachine, AnEmptyEntryOfPathIsTheWorkingFolderAsInAShell) {
    toolkit("opt/mine");
    box.script("nvcc", "echo 'Cuda compilation tools, release 11.8, V11.8.89'");
    const auto active = [&](const std::string& path) {
        box.set("PATH", path);
        const auto toolkits = doctor()["toolkits"].items();
        const auto* found = find_first(toolkits, [](const JsonField& one) { return one["active"].flag(); });
        return found != nullptr ? (*found)["version"].text() : "";
    };
    EXPECT_EQ(active("/usr/bin::/opt/mine/bin"), "11.8.89");
    EXPECT_EQ(active("/usr/bin:/opt/mine/bin:"), "12.4.131");
}

TEST_F(HostileMachine, SixtyFourGpusAreAllListed) {
    std::string table = "| NVIDIA-SMI 580.95.05   Driver Version: 580.95.05   CUDA Version: 13.0 |\n";
    for (int index = 0; index < 64; ++index) {
        table += "|  " + std::to_string(index) + "  NVIDIA H200    Off |   00000000:" + std::to_string(10 + index) +
                 ":00.0 Off |   0 |\n| N/A   40C    P0   70W /  700W |   0MiB / 143771MiB |  0%  Default |\n";
    }
    box.script("usr/bin/nvidia-smi", "[ $# -eq 0 ] || exit 2\necho '" + table + "'");
    EXPECT_EQ(doctor()["gpus"].items().size(), 64U);
    EXPECT_LT(lines(box.run({"doctor"}).out).size(), 24U);
}

TEST_F(HostileMachine, FiftyToolkitsAreAllListed) {
    for (int index = 0; index < 50; ++index) {
        toolkit("usr/local/cuda-12.4." + std::to_string(index));
    }
    EXPECT_EQ(doctor()["toolkits"].items().size(), 50U);
}

TEST_F(HostileMachine, ToolsThatPrintWithoutEndAreCutOff) {
    box.script("usr/bin/nvcc", "exec /usr/bin/yes");
    box.script("usr/bin/gcc", "exec /bin/cat /dev/zero");
    box.script("usr/bin/nvidia-smi", "exec /usr/bin/yes >&2");
    EXPECT_THAT(doctor()["unobserved"].json().dump(), HasSubstr("nvcc"));
    EXPECT_LT(report.dump().size(), 20000U);
}

TEST_F(HostileMachine, AFullDiskIsAnErrorThatNamesItsCause) {
    const ProcessResult result = shell(R"("$0" matrix >/dev/full)");
    EXPECT_EQ(result.code, 2);
    EXPECT_THAT(result.err, HasSubstr("No space left"));
}

TEST_F(HostileMachine, AClosedPipeLeavesTheExitStatusAlone) {
    // Descriptor 4 is a pipe whose only reader is gone.
    const ProcessResult result = shell(R"(mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; "$0" matrix >&4; echo $?)");
    EXPECT_EQ(result.out, "0\n");
    EXPECT_EQ(result.err, "");
}

} // namespace
} // namespace cudacheck::testing
