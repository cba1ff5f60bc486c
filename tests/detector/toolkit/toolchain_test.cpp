#include "detector/toolkit/toolchain_text.hpp"
#include "support/fake_software.hpp"
#include "support/software_probes.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(ToolchainText, NvccsVersionIsItsOwnUnlessItIsNumberedApart) {
    EXPECT_EQ(parse_nvcc_version(nvcc_banner("13.0.88")), v("13.0.88"));
    EXPECT_EQ(parse_nvcc_version("Cuda compilation tools, release 2.3, V0.2.1221\r\n"), v("2.3"));
    EXPECT_FALSE(parse_nvcc_version("Cuda compilation tools, release\n12.4"));
    EXPECT_EQ(parse_version_txt("CUDA Version 10.1.243\n"), v("10.1.243"));
    EXPECT_EQ(parse_version_json(R"({"cuda": {"version": "12.4.1"}, "cuda_nvcc": {"version": "12.4.131"}})"),
              v("12.4.131"));
    EXPECT_FALSE(parse_version_json(R"({"cuda": 12})"));
}

TEST(ToolchainText, TheListOfTargetsIsSortedOrRefusedWhole) {
    EXPECT_THAT(parse_gpu_code_list("sm_110\nsm_103\n"),
                ElementsAre(ComputeCapability{10, 3}, ComputeCapability{11, 0}));
    EXPECT_THAT(parse_gpu_code_list("nvcc fatal : Unknown option sm_90"), IsEmpty());
}

TEST(ToolchainText, HostConfigGivesTheOrdinaryCompilersLimits) {
    const CompilerLimits limits =
        parse_host_config("#if (__clang_major__ < 16) || (__clang_major__ > 17)\n"
                          "#error -- unsupported Grace clang version!\n#endif\n"
                          "#if __GNUC__ > 13\r\n\r\n#error -- unsupported GNU version!\r\n"
                          "#if (__clang_major__ >= 19) || (__clang_major__ < 3) || (__clang_major__ == 3)\n"
                          "#error -- unsupported clang version!\n"
                          "#if _MSC_VER < 1910 || _MSC_VER >= 1950\n\n"
                          "#error -- unsupported Microsoft Visual Studio version!\n")
            .value_or(CompilerLimits());
    EXPECT_EQ(limits.gcc_max, 13);
    EXPECT_EQ(limits.clang_min, 3);
    EXPECT_EQ(limits.clang_max, 18);
    EXPECT_EQ(limits.msvc_min, 1910);
    EXPECT_EQ(limits.msvc_max, 1949);
    EXPECT_FALSE(parse_host_config("#if __GNUC__ >"));
}

TEST(ToolchainText, ACompilersVersionIsNotItsPackagers) {
    const auto version_of = [](const char* banner) {
        return parse_compiler_banner(banner).value_or(Compiler()).version;
    };
    EXPECT_EQ(version_of("gcc (GCC) 8.5.0 20210514 (Red Hat 8.5.0-22)\n"), v("8.5.0"));
    EXPECT_EQ(version_of("x86_64-conda-linux-gnu-c++ (crosstool-NG 1.24.0) 9.3.0\nFree Software Foundation"),
              v("9.3.0"));
    EXPECT_EQ(version_of("Debian clang version 14.0.6\n"), v("14.0.6"));
    EXPECT_FALSE(version_of("bash 5.2"));
}

TEST(ToolchainText, CudnnsNumberChangedItsScaleAtVersion9) {
    EXPECT_EQ(cudnn_version_from_number(8902), v("8.9.2"));
    EXPECT_EQ(cudnn_version_from_number(91002), v("9.10.2"));
    EXPECT_FALSE(cudnn_version_from_number(9));
}

class Toolchain : public ::testing::Test {
protected:
    FakeHost host;

    void script(const std::string& path, const std::string& body, const std::string& answer) {
        host.file(path, "#!/bin/sh\n" + body + "\n");
        host.program(path, answer);
    }
    Toolkit only_toolkit() const {
        const Machine machine = detect_software(host);
        EXPECT_EQ(machine.toolkits.items.size(), 1U);
        return machine.toolkits.items.at(0);
    }
};

TEST_F(Toolchain, LinksAndWrappersLeadToOneToolkit) {
    add_toolkit(host, "/usr/local/cuda-13.0", "13.0.88");
    host.link("/usr/local/cuda", "cuda-13.0");
    host.link("/usr/local/cuda-13", "/usr/local/cuda-13.0");
    script("/usr/local/bin/nvcc", "exec \"/usr/local/cuda/bin/nvcc\" \"$@\"", "");
    host.program("/usr/bin/ccache", "");
    host.link("/usr/lib/ccache/nvcc", "/usr/bin/ccache");
    host.set("PATH", "/usr/lib/ccache:/usr/local/bin");
    host.set("CUDA_HOME", "/usr/local/cuda-13/");
    host.file("/var/lib/dpkg/info/cuda-nvcc-13-0.list");
    const Toolkit toolkit = only_toolkit();
    EXPECT_EQ(toolkit.path, "/usr/local/cuda-13.0");
    EXPECT_EQ(toolkit.version, v("13.0.88"));
    EXPECT_TRUE(toolkit.active);
    EXPECT_THAT(toolkit.named_by, ElementsAre("PATH", "CUDA_HOME"));
    EXPECT_EQ(toolkit.origin, Origin::NvidiaPackage);
    EXPECT_TRUE(toolkit.loadable.is(false));
}

TEST_F(Toolchain, AWrapperThatComputesItsTargetIsKnownByItsAnswer) {
    add_toolkit(host, "/opt/cuda", "12.6.85");
    host.file("/opt/cuda/include/crt/host_config.h", "#if __GNUC__ > 13\n#error -- unsupported GNU version!\n");
    script("/usr/bin/nvcc", "exec \"$ROOT/bin/nvcc\" \"$@\"", nvcc_banner("12.6.85"));
    EXPECT_EQ(only_toolkit().path, "/opt/cuda");
    EXPECT_TRUE(only_toolkit().active);
}

TEST_F(Toolchain, DebiansToolkitIsUsrAndPicksItsOwnCompiler) {
    script("/usr/bin/nvcc", "exec /usr/lib/nvidia-cuda-toolkit/bin/nvcc \"$@\"", "");
    host.program("/usr/lib/nvidia-cuda-toolkit/bin/nvcc", nvcc_banner("11.8.89"));
    host.program("/usr/lib/nvidia-cuda-toolkit/bin/gcc", "gcc-11 (Debian 11.3.0-12) 11.3.0\n");
    host.file("/usr/lib/cuda/version.txt", "CUDA Version 11.8.0\n");
    host.file("/usr/lib/x86_64-linux-gnu/libcudart.so.11.0");
    host.set("CUDA_HOME", "/usr/lib/cuda");
    add_gcc(host, "12.2.0");
    EXPECT_EQ(only_toolkit().path, "/usr");
    EXPECT_EQ(only_toolkit().origin, Origin::DistributionPackage);
    EXPECT_TRUE(only_toolkit().loadable.is(true));
    const Compiler called = detect_software(host).compilers.items.at(0);
    EXPECT_TRUE(called.is_default);
    EXPECT_EQ(called.version, v("11.3.0"));
}

TEST_F(Toolchain, CondasRuntimeAndAModulesToolkitShowTheirOrigin) {
    host.file("/conda/conda-meta/cudatoolkit-11.3.1-h2bc3f7f_2.json");
    host.file("/conda/lib/libcudart.so.11.0");
    host.set("CONDA_PREFIX", "/conda");
    EXPECT_EQ(only_toolkit().origin, Origin::Conda);
    EXPECT_EQ(only_toolkit().version, v("11.3.1"));
    host.unset("CONDA_PREFIX");
    add_toolkit(host, "/apps/CUDA/12.1.1", "12.1.105");
    host.set("PATH", "/apps/CUDA/12.1.1/bin");
    host.set("LOADEDMODULES", "GCC/12.3.0:CUDA/12.1.1");
    EXPECT_EQ(only_toolkit().origin, Origin::Module);
}

TEST_F(Toolchain, AFailingNvccLeavesTheVersionToTheFiles) {
    host.program("/opt/cuda/bin/nvcc", "", 127);
    host.file("/opt/cuda/version.json", R"({"cuda": {"version": "12.4.1"}})");
    EXPECT_EQ(only_toolkit().version, v("12.4.1"));
    EXPECT_EQ(detect_software(host).failed_probes.size(), 1U);
}

TEST_F(Toolchain, AWindowsToolkitHasItsDllsBelowBin) {
    host.id.family = OsFamily::Windows;
    const std::string root = R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v13.0)";
    host.program(root + "\\bin\\nvcc.exe", nvcc_banner("13.0.88"));
    host.file(root + "\\bin\\x64\\cudart64_13.dll");
    host.file(root + "\\bin\\x64\\cudnn64_9.dll");
    host.file(root + "\\include\\cudnn_version.h", cudnn_header("9.14.0"));
    host.set("PATH", lowercase(root) + "\\bin;" + root + "\\bin\\x64");
    host.set("CUDA_PATH", root);
    EXPECT_EQ(only_toolkit().origin, Origin::Exe);
    EXPECT_TRUE(only_toolkit().loadable.is(true));
    EXPECT_EQ(detect_software(host).cudnns.items.at(0).version(), v("9.14.0"));
}

TEST_F(Toolchain, NumberedCompilersAreListedWithoutBeingRun) {
    add_gcc(host, "13.2.0");
    host.program("/usr/bin/g++-13", "");
    host.program("/usr/bin/g++-11", "");
    host.program("/usr/bin/clang++-17", "");
    EXPECT_EQ(detect_software(host).compilers.items.size(), 3U);
    EXPECT_EQ(host.commands().size(), 1U);
}

TEST_F(Toolchain, EachCudnnIsListedOnce) {
    host.file("/usr/include/x86_64-linux-gnu/cudnn_version_v9.h", cudnn_header("9.14.0"));
    host.file("/usr/lib/x86_64-linux-gnu/libcudnn.so.9.14.0");
    host.link("/usr/lib/x86_64-linux-gnu/libcudnn.so.9", "libcudnn.so.9.14.0");
    host.file("/var/lib/dpkg/info/libcudnn9-cuda-13.list");
    add_toolkit(host, "/usr/local/cuda-10.1", "10.1.243");
    host.file("/usr/local/cuda-10.1/include/cudnn.h", cudnn_header("7.6.5"));
    host.file("/usr/local/cuda-10.1/lib64/libcudnn.so.7");
    host.link("/usr/local/include/cudnn.h", "/usr/local/cuda-10.1/include/cudnn.h");
    const std::vector<Cudnn> found = detect_software(host).cudnns.items;
    ASSERT_EQ(found.size(), 2U);
    EXPECT_EQ(found[0].version(), v("7.6.5"));
    EXPECT_TRUE(found[0].loadable.is(false));
    EXPECT_EQ(found[1].header_version, v("9.14.0"));
    EXPECT_EQ(found[1].cuda_major, 13);
}

TEST_F(Toolchain, TheLikelyFolderIsGuessedOnlyWhereThereIsOne) {
    add_toolkit(host, "/usr/local/cuda-12.6", "12.6.85");
    host.set("LD_LIBRARY_PATH", "/usr/local/cuda-12.6/lib/");
    host.set("CUDA_HOME", "/usr/local/cuda-12.4");
    auto missing = detect_software(host).missing_path_entries;
    EXPECT_EQ(missing.at(0).likely, "/usr/local/cuda-12.6/lib64");
    EXPECT_EQ(missing.at(1).likely, "/usr/local/cuda-12.6");
    add_toolkit(host, "/usr/local/cuda-11.8", "11.8.89");
    missing = detect_software(host).missing_path_entries;
    EXPECT_EQ(missing.at(1).likely, "");
}

} // namespace
} // namespace cudacheck::testing
