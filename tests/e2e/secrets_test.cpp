#include "support/program.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(PastedSecrets, ReachNoReportWhereverTheLineIsCut) {
    const Sandbox box;
    const std::string url = "https://me:" + std::string(400, 'z') + "sesame@example.org/simple";
    const std::string log = box.file("log.txt", url + ": RuntimeError: No CUDA GPUs are available TOKEN=sesame\n");
    std::vector<std::string> reports{box.run({"explain", log}).out, box.run({"explain", log, "--json"}).out};
    for (const char* format : {"text", "json", "markdown", "junit", "github"}) {
        reports.push_back(box.run({"doctor", "--from", log, "--format", format}).out);
    }
    for (const std::string& report : reports) {
        EXPECT_THAT(report, HasSubstr("No CUDA GPUs are available"));
        EXPECT_THAT(report, Not(HasSubstr("sesame")));
    }
}

} // namespace
} // namespace cudacheck::testing
