#include "cudacheck/app/inspect.hpp"

#include "support/binaries.hpp"
#include "support/gpu_box.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Inspect : public GpuBox {
protected:
    /// The verdict, then the id of each finding.
    std::string judge(const ElfImage& image, const std::string& gpu, const std::string& driver = "") {
        host.file("/work/program", image.bytes());
        const Inspection result =
            inspect({host, embedded_tables()}, {"/work/program"}, {.gpus = {gpu}, .driver = driver});
        std::string text(name_of(result.files.at(0).verdicts.at(0).kind));
        for (const Finding& finding : result.findings) {
            text += " " + std::string(name_of(finding.id));
        }
        return text;
    }
    std::string judge_code(const std::string& code, const std::string& gpu, const std::string& driver = "") {
        return judge({.fatbins = code}, gpu, driver);
    }
};

constexpr const char* no_code = "no-code binary-lacks-gpu-arch";

TEST_F(Inspect, MachineCodeRunsWithinItsMajorVersionAndPtxOnNewerGpus) {
    EXPECT_EQ(judge_code(fatbin("sm_80"), "8.9"), "native");
    EXPECT_EQ(judge_code(fatbin("sm_80"), "9.0"), no_code);
    EXPECT_EQ(judge_code(fatbin("compute_80"), "9.0"), "jit");
    EXPECT_EQ(judge_code(fatbin("compute_100"), "9.0"), no_code);
}

TEST_F(Inspect, SuffixesNarrowWhereCodeRuns) {
    EXPECT_EQ(judge_code(fatbin("sm_90a"), "9.0"), "native");
    EXPECT_EQ(judge_code(fatbin("sm_100a compute_100a"), "10.3"), no_code);
    EXPECT_EQ(judge_code(fatbin("sm_100f"), "10.3"), "native");
    EXPECT_EQ(judge_code(fatbin("compute_100f"), "12.0"), no_code);
}

TEST_F(Inspect, TheMajorityOfFatbinsDecides) {
    EXPECT_EQ(judge_code(fatbins(2, "sm_80") + fatbin("sm_80 sm_90"), "9.0"), no_code);
    EXPECT_EQ(judge_code(fatbin("sm_80") + fatbins(2, "sm_80 sm_90"), "9.0"), "native");
}

TEST_F(Inspect, NvidiasLibrariesAreJudgedByTheirRelease) {
    const ElfImage library{.soname = "libcufft.so.12", .fatbins = fatbin("sm_75")};
    EXPECT_EQ(judge(library, "9.0"), "native");
    EXPECT_EQ(judge(library, "6.1"), no_code);
}

TEST_F(Inspect, OnlyPtxNeedsADriverOfItsOwnCuda) {
    EXPECT_EQ(judge_code(fatbin("compute_80", 8, 7), "9.0", "535.183.01"), "ptx-too-new driver-too-old-for-ptx");
    EXPECT_EQ(judge_code(fatbin("compute_80", 8, 2), "9.0", "535.183.01"), "jit");
    EXPECT_EQ(judge_code(fatbin("sm_90 compute_80", 8, 7), "9.0", "535.183.01"), "native");
}

TEST_F(Inspect, AProgramOfANewerMajorVersionNeedsANewerDriver) {
    const ElfImage program{.needed = {"libcudart.so.13"}, .fatbins = fatbin("sm_90")};
    EXPECT_EQ(judge(program, "9.0", "570.124.06"), "driver-too-old driver-too-old");
    EXPECT_EQ(judge(program, "9.0", "580.95.05"), "native");
}

TEST_F(Inspect, ThisMachinesGpuIsKnownWithoutStartingNvml) {
    host.file("/work/program", ElfImage{.fatbins = fatbin("sm_75")}.bytes());
    const Inspection result = inspect({host, embedded_tables()}, {"/work/program"}, {});
    EXPECT_THAT(result.findings.at(0).summary, HasSubstr("RTX 4090"));
    EXPECT_FALSE(any_of(host.commands(), [](const Command& command) { return has(command.arguments, "nvml"); }));
}

TEST_F(Inspect, AFolderGivesEachCudaFileOnceAndNamesTheCutOnes) {
    const std::string library = ElfImage{.fatbins = fatbin("sm_80")}.bytes();
    host.file("/site/a/libone.so.1", library);
    host.link("/site/a/libtwo.so", "libone.so.1");
    host.link("/site/a/up", "/");
    host.file("/site/b/cut.so", library.substr(0, 300));
    host.file("/site/b/plain.so", ElfImage{}.bytes());
    host.file("/site/b/notes.txt", "MZ is how this starts");
    host.file("/site/b/user.pyd", dll({"cublas64_12.dll"}));
    const Inspection result = inspect({host, embedded_tables()}, {"/site"}, {.gpus = {"8.0"}});
    ASSERT_EQ(result.files.size(), 2U);
    EXPECT_EQ(result.files[0].file.path, "/site/a/libone.so.1");
    EXPECT_THAT(result.files[1].file.cuda_libraries, ElementsAre("cublas64_12.dll"));
    ASSERT_EQ(result.skipped.size(), 1U);
    EXPECT_EQ(result.skipped[0].path, "/site/b/cut.so");
}

} // namespace
} // namespace cudacheck::testing
