#include "cudacheck/core/lists.hpp"
#include "cudacheck/detector/toolkit/chosen_programs.hpp"
#include "detector/gpu/driver_answer.hpp"
#include "support/fake_software.hpp"
#include "support/software_probes.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

class ChosenPrograms : public ::testing::Test {
protected:
    /// Its nvcc says 12.4.131, and its header 12.4.
    void toolkit(const std::string& root) {
        host.program(root + "/bin/nvcc", nvcc_banner("12.4.131"));
        host.file(root + "/lib64/libcudart.so.12");
        host.file(root + "/include/cuda.h", "/* CUDA_VERSION */\n#define CUDA_VERSION 12040\n");
    }
    std::string version(const DetectOptions& options = {}) const {
        return detect_software(host, options).toolkits.items.at(0).version.value_or(Version{}).str();
    }
    bool ran(const std::string& program) const {
        return any_of(host.commands(), [&](const Command& command) { return command.arguments[0] == program; });
    }

    FakeHost host;
};

TEST_F(ChosenPrograms, ASystemToolkitRunsOnlyIfRootAloneCanWriteEveryStepToIt) {
    toolkit("/opt/cuda-12.4");
    for (const char* step : {"/", "/opt", "/opt/cuda-12.4", "/opt/cuda-12.4/bin", "/opt/cuda-12.4/bin/nvcc"}) {
        for (const FileInfo open : {FileInfo{.mode = 0775}, {.mode = 01757}, {.mode = 0755, .owner = 1001}}) {
            FileInfo& info = host.info(step);
            const FileInfo closed = info;
            info.mode = open.mode;
            info.owner = open.owner;
            EXPECT_EQ(version(), "12.4") << step;
            info = closed;
        }
    }
    EXPECT_THAT(host.commands(), ::testing::IsEmpty());
    EXPECT_EQ(version(), "12.4.131");
}

TEST_F(ChosenPrograms, AToolkitInAHomeRunsOnceAVariableNamesIt) {
    toolkit("/root/cuda-12.4");
    host.set("HOME", "/root");
    host.set("LD_LIBRARY_PATH", "/root/cuda-12.4/lib64");
    host.link("/usr/local/cuda", "/root/cuda-12.4");
    EXPECT_EQ(version(), "12.4");
    EXPECT_FALSE(ran("/root/cuda-12.4/bin/nvcc"));
    for (const auto& [name, value] : {std::pair("CUDA_HOME", "/usr/local/cuda"),
                                      {"CUDACXX", "/root/cuda-12.4/bin/nvcc"},
                                      {"PATH", "/root/cuda-12.4/bin"}}) {
        host.set(name, value);
        EXPECT_EQ(version(), "12.4.131") << name;
        host.unset(name);
    }
}

TEST_F(ChosenPrograms, ALinkNamedNvccStartsNoOtherProgram) {
    host.program("/usr/bin/reboot", "");
    host.link("/home/user/cuda-12/bin/nvcc", "/usr/bin/reboot");
    host.set("HOME", "/home/user");
    detect_software(host);
    EXPECT_FALSE(ran("/usr/bin/reboot"));
}

TEST_F(ChosenPrograms, TheNvccOfAFoundEnvironmentIsKnownByItsRecord) {
    const FakeEnvironment environment(host, "/opt/app/.venv");
    const std::string nvcc = "/opt/app/.venv/lib/python3.12/site-packages/nvidia/cu13/bin/nvcc";
    environment.package("nvidia-cuda-nvcc", "13.0.48");
    host.program(nvcc, nvcc_banner("13.0.88"));
    host.unset("VIRTUAL_ENV");
    host.file("/opt/app/uv.lock");
    host.folder("/opt/app/src");
    host.id.working_folder = "/opt/app/src";
    EXPECT_EQ(version(), "13.0.48");
    EXPECT_EQ(version({.python = "/opt/app/.venv", .python_only_found = true}), "13.0.48");
    EXPECT_FALSE(ran(nvcc));
    EXPECT_EQ(version({.python = "/opt/app/.venv"}), "13.0.88");
    host.set("VIRTUAL_ENV", "/opt/app/.venv");
    EXPECT_EQ(version(), "13.0.88");
}

TEST_F(ChosenPrograms, CondasOtherEnvironmentsAreNoPartOfTheActiveBase) {
    toolkit("/opt/conda/envs/other");
    host.folder("/opt/conda/conda-meta");
    host.file("/opt/conda/envs/other/conda-meta/cuda-nvcc-12.4.99-0.json");
    host.set("CONDA_PREFIX", "/opt/conda");
    host.set("LD_LIBRARY_PATH", "/opt/conda/envs/other/lib64");
    EXPECT_EQ(version(), "12.4.99");
}

TEST_F(ChosenPrograms, ACompilerBesideALinkedNvccRunsOnlyIfThatToolkitIsNamed) {
    toolkit("/data/cuda");
    host.link("/usr/bin/nvcc", "/data/cuda/bin/nvcc");
    host.program("/data/cuda/bin/gcc", "gcc (GCC) 11.3.0\n");
    EXPECT_EQ(detect_software(host).failed_probes.size(), 1U);
    EXPECT_FALSE(ran("/data/cuda/bin/gcc"));
    host.set("CUDA_HOME", "/data/cuda");
    EXPECT_EQ(detect_software(host).compilers.items.at(0).version, v("11.3.0"));
}

TEST_F(ChosenPrograms, AnNvidiaSmiOffPathMustBeRootsAlone) {
    for (const std::string folder : {"/usr/lib/wsl/lib", "/usr/local/nvidia/bin"}) {
        host.program(folder + "/nvidia-smi", "");
        EXPECT_EQ(find_nvidia_smi(host), folder + "/nvidia-smi");
        host.info(folder).owner = 1001;
        EXPECT_FALSE(find_nvidia_smi(host));
    }
}

TEST_F(ChosenPrograms, ACudnnIsLoadedOnlyIfTheLoaderOrAVariableLeadsToIt) {
    add_cudnn(host, "/data/cudnn", "9.1.0");
    const auto may_load = [&] { return may_load_cudnn(host, "/data/cudnn/lib64/libcudnn.so.9", std::nullopt); };
    EXPECT_FALSE(may_load());
    host.set("CUDNN_PATH", "/data/cudnn");
    EXPECT_TRUE(may_load());
    host.unset("CUDNN_PATH");
    host.set("LD_LIBRARY_PATH", "/data/cudnn/lib64");
    EXPECT_TRUE(may_load());
}

} // namespace
} // namespace cudacheck::testing
