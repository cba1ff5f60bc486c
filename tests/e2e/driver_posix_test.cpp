#include "cudacheck/core/json_field.hpp"
#include "support/program.hpp"

#include <gmock/gmock.h>

#include <filesystem>

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Driver : public ::testing::Test {
protected:
    void library(const std::string& path) const {
        std::filesystem::copy_file(built_file("tests/libfake_driver.so"), box.file(path),
                                   std::filesystem::copy_options::overwrite_existing);
    }

    void install_libraries() const {
        library("usr/lib/libnvidia-ml.so.1");
        library("usr/lib/libcuda.so.1");
    }

    /// Runs `doctor`, and gives the ids of the findings that are more than notes.
    std::vector<std::string> doctor(std::vector<std::string> options = {}) {
        options.insert(options.begin(), "doctor");
        report = box.json(options);
        std::vector<std::string> ids;
        for (const JsonField& finding : root()["findings"].items()) {
            if (finding["severity"].string() != "note") {
                ids.push_back(finding["id"].string());
            }
        }
        return ids;
    }

    JsonField root() const { return JsonField(report); }
    JsonField gpu() const { return root()["machine"]["gpus"].items().at(0); }
    std::string driver(const char* field) const { return root()["machine"]["driver"][field].text(); }

    Sandbox box;
    Json report;
};

TEST_F(Driver, ThatAnswersIsReportedThroughItsLibraries) {
    install_libraries();
    box.set("FAKE_NVML", "chatter");
    EXPECT_THAT(doctor(), IsEmpty());
    EXPECT_EQ(gpu()["name"].string(), "NVIDIA H200");
    EXPECT_EQ(gpu()["compute_capability"].string(), "9.0");
    EXPECT_EQ(gpu()["memory_mib"].integer(), 143771);
    EXPECT_EQ(driver("version"), "580.178.04");
    EXPECT_EQ(driver("cuda"), "13.0");
}

TEST_F(Driver, ThatWorksLeavesALackOfMemoryToTheProgram) {
    install_libraries();
    const ProcessResult result = box.run({"explain", "--here", box.file("log.txt", "CUDA out of memory.\n")});
    EXPECT_EQ(result.code, 0);
    EXPECT_THAT(result.out, HasSubstr("note[program-fault]"));
}

TEST_F(Driver, ThatIsNotThereMeansNoGpu) {
    EXPECT_THAT(doctor(), ElementsAre("gpu-not-found"));
    EXPECT_EQ(box.run({"doctor"}).code, 1);
}

TEST_F(Driver, StubOnTheLibraryPathIsNamedEvenByAQuickRun) {
    install_libraries();
    library("opt/link/libcuda.so.1");
    box.set("LD_LIBRARY_PATH", "/opt/link");
    box.set("FAKE_CUDA", "34");
    EXPECT_THAT(doctor({"--quick"}), ElementsAre("driver-stub-loaded"));
    EXPECT_THAT(box.run({"doctor"}).out, HasSubstr("/opt/link/libcuda.so.1"));
}

TEST_F(Driver, ThatHangsLeavesTheVerdictUndecidedAndKeepsWhatItSaid) {
    install_libraries();
    box.set("FAKE_CUDA", "hang");
    EXPECT_THAT(doctor({"--timeout", "2"}), ElementsAre("driver-unresponsive"));
    EXPECT_EQ(root()["status"].string(), "undecided");
    EXPECT_EQ(driver("cuda"), "13.0");
    EXPECT_THAT(doctor({"--quick"}), IsEmpty());
}

TEST_F(Driver, ThatCrashesInCuInitIsAnError) {
    install_libraries();
    box.set("FAKE_CUDA", "crash");
    EXPECT_THAT(doctor(), ElementsAre("driver-failed"));
    EXPECT_EQ(root()["status"].string(), "error");
}

TEST_F(Driver, WhoseNvmlCrashesKeepsWhatCameBefore) {
    install_libraries();
    box.set("FAKE_NVML", "crash-late");
    EXPECT_THAT(doctor(), ElementsAre("probe-failed"));
    EXPECT_EQ(root()["status"].string(), "warning");
    EXPECT_EQ(box.run({"doctor", "--strict"}).code, 1);
    EXPECT_EQ(box.run({"doctor", "--quick"}).code, 3);
    EXPECT_EQ(driver("version"), "580.178.04");
    EXPECT_EQ(gpu()["name"].string(), "NVIDIA H200");
}

TEST_F(Driver, WhoseNvmlBabblesIsJudgedByCuInit) {
    install_libraries();
    box.set("FAKE_NVML", "babble");
    EXPECT_THAT(doctor(), ElementsAre("probe-failed"));
    EXPECT_EQ(root()["status"].string(), "warning");
    EXPECT_EQ(gpu()["compute_capability"].string(), "9.0");
}

TEST_F(Driver, ThatFailsIsQuoted) {
    install_libraries();
    box.set("FAKE_NVML", "18");
    box.set("FAKE_CUDA", "804");
    EXPECT_THAT(doctor(), ElementsAre("driver-library-mismatch"));
    EXPECT_THAT(box.run({"doctor"}).out, HasSubstr("words of NVML"));
}

TEST_F(Driver, IsReadFromAnNvidiaSmiThatKnowsOnlyItsTable) {
    box.script("usr/bin/nvidia-smi", R"(
[ $# -eq 0 ] || exit 2
echo '| NVIDIA-SMI 615.71.09        KMD Version: 610.88        CUDA UMD Version: 13.3 |'
echo '|   0  NVIDIA GeForce RTX 4090    Off |   00000000:01:00.0 Off |        N/A |'
echo '|  0%   40C    P8       20W /  450W |      14MiB /  24564MiB |  0%  Default |'
)");
    EXPECT_THAT(doctor(), IsEmpty());
    EXPECT_EQ(gpu()["compute_capability"].string(), "8.9");
    EXPECT_EQ(driver("version"), "610.88");
    EXPECT_EQ(driver("cuda"), "13.3");
    box.set("CUDA_VISIBLE_DEVICES", "1");
    EXPECT_THAT(doctor(), ElementsAre("gpu-hidden"));
}

TEST_F(Driver, BehindAnNvidiaSmiThatHangsIsUnresponsive) {
    box.script("usr/bin/nvidia-smi", "exec /bin/sleep 600");
    EXPECT_THAT(doctor({"--timeout", "2"}), ElementsAre("driver-unresponsive"));
    EXPECT_EQ(root()["status"].string(), "undecided");
}

} // namespace
} // namespace cudacheck::testing
