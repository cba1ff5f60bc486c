#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "support/program.hpp"

#include <gmock/gmock.h>

#include <filesystem>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// A machine whose `libcuda` is a stub below the home folder.
class SnapshotCommand : public ::testing::Test {
protected:
    SnapshotCommand() {
        for (const char* path : {"usr/lib/libnvidia-ml.so.1", "usr/lib/libcuda.so.1", "home/user/link/libcuda.so.1"}) {
            std::filesystem::copy_file(built_file("tests/libfake_driver.so"), box.file(path),
                                       std::filesystem::copy_options::overwrite_existing);
        }
        box.set("LD_LIBRARY_PATH", "/home/user/link");
        box.set("FAKE_CUDA", "34");
        box.set("HF_TOKEN", "hf_notForTheSnapshot");
    }

    static std::string first_finding(const Json& report) {
        return JsonField(report)["findings"].items().at(0)["id"].string();
    }

    Sandbox box;
};

TEST_F(SnapshotCommand, ReplaysOnAnotherMachineWithoutTheHomeFolderOrOtherVariables) {
    ASSERT_EQ(box.run({"snapshot", "-o", box.path("taken.json")}).code, 0);
    EXPECT_THAT(box.read("taken.json"), Not(HasSubstr("/home/user")));
    EXPECT_THAT(box.read("taken.json"), Not(HasSubstr("notForTheSnapshot")));
    EXPECT_EQ(first_finding(box.json({"doctor"})), "driver-stub-loaded");
    EXPECT_EQ(first_finding(Sandbox().json({"doctor", "--from", box.path("taken.json")})), "driver-stub-loaded");
}

TEST_F(SnapshotCommand, EveryMarkdownReportHidesWhatASnapshotHides) {
    std::filesystem::copy_file(built_file("tests/libfake_driver.so"), box.file("data/carol/libcuda.so.1"),
                               std::filesystem::copy_options::overwrite_existing);
    box.set("LD_LIBRARY_PATH", "/data/carol");
    box.set("GITHUB_STEP_SUMMARY", box.path("summary.md"));
    const std::string log = box.file("log.txt", "/data/carol/run.py: RuntimeError: No CUDA GPUs are available\n");
    box.run({"doctor", "--format", "github"});
    for (const std::string& report : {box.read("summary.md"), box.run({"doctor", "--format", "markdown"}).out,
                                      box.run({"preflight", "--require", "gpus:1", "--format", "markdown"}).out,
                                      box.run({"doctor", "--from", log, "--format", "markdown"}).out}) {
        EXPECT_THAT(report, HasSubstr("/data/&lt;redacted-1&gt;"));
        EXPECT_THAT(report, Not(HasSubstr("carol")));
    }
}

TEST(DoctorCommand, ShowsNoSecretOfAToolsMessage) {
    const Sandbox box;
    box.script("usr/bin/nvidia-smi", "echo 'cannot reach https://me:sesame@example.org/licence'; exit 1");
    const std::string report = box.run({"doctor", "--json"}).out;
    EXPECT_THAT(report, HasSubstr("https://<redacted>@example.org/licence"));
    EXPECT_THAT(report, Not(HasSubstr("sesame")));
}

TEST_F(SnapshotCommand, IsReadAfterPowerShellHasSavedItAsUtf16) {
    std::string utf16 = "\xFF\xFE";
    for (const char c : box.run({"snapshot"}).out) {
        utf16 += {c, '\0'};
    }
    EXPECT_EQ(first_finding(Sandbox().json({"explain", box.file("saved.json", utf16)})), "driver-stub-loaded");
}

TEST_F(SnapshotCommand, IsNotJudgedInPlaceOfANamedEnvironment) {
    const std::string taken = box.file("taken.json", box.run({"snapshot"}).out);
    const ProcessResult result = box.run({"doctor", "--from", taken, "--python", "venv"});
    EXPECT_EQ(result.code, 2);
    EXPECT_THAT(result.err, HasSubstr("--from describes another machine"));
}

TEST_F(SnapshotCommand, ThatWasCutIsRefusedWithItsPlace) {
    const std::string whole = box.run({"snapshot"}).out;
    const ProcessResult result = box.run({"doctor", "--from", box.file("cut.json", whole.substr(0, whole.size() / 2))});
    EXPECT_EQ(result.code, 2);
    EXPECT_THAT(result.err, HasSubstr("line 1, column"));
}

} // namespace
} // namespace cudacheck::testing
