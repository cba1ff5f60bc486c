#include "cudacheck/report/ci.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "support/steps.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;

Diagnosis with_hostile_text() {
    const std::string hostile = "a|<b>\"c\"\\ 50%\n::error::d [e](f) \x1b";
    Diagnosis diagnosis{.status = Status::Warning};
    diagnosis.machine.gpus = {{{.name = hostile, .capability = ComputeCapability{8, 9}, .memory_mib = 1}}, true};
    const Finding finding{.id = FindingId::ToolkitConflict,
                          .severity = Severity::Warning,
                          .summary = hostile,
                          .evidence = {"See ~/cuda."},
                          .fix = {step_running({{"ls", "~/a", "```"}}, "Mend")}};
    diagnosis.findings = {finding, finding};
    return diagnosis;
}

TEST(Markdown, OutsideTextStaysText) {
    const std::string text = diagnosis_markdown(with_hostile_text());
    EXPECT_THAT(text, HasSubstr(R"(| a\|&lt;b&gt;"c"\\ 50% ::error::d \[e\](f))"));
    EXPECT_THAT(text, HasSubstr("````\nls ~/a '```'\n````\n"));
}

TEST(Junit, EscapesAndFailsAWarningOnlyWhenStrict) {
    EXPECT_THAT(diagnosis_junit(with_hostile_text(), false), HasSubstr(R"(tests="2" failures="0")"));
    EXPECT_THAT(diagnosis_junit(with_hostile_text(), true),
                HasSubstr(R"(<failure message="a|&lt;b&gt;&quot;c&quot;\ 50% ::error::d [e](f) ?">)"));
}

TEST(Prometheus, EscapesLabelsAndMergesEqualSamples) {
    const std::string text = diagnosis_prometheus(with_hostile_text(), true);
    EXPECT_THAT(text, HasSubstr(R"(name="a|<b>\"c\"\\ 50% ::error)"));
    EXPECT_THAT(text, HasSubstr("cudacheck_findings{id=\"toolkit-conflict\",severity=\"warning\"} 2\n"));
    EXPECT_THAT(text, HasSubstr("\ncudacheck_ok 0\n"));
}

TEST(EveryFormat, SaysThatAQuickRunDidNotStartCuda) {
    Diagnosis quick;
    quick.machine.driver = {.version = Version{580, 95}, .nvml = {DriverCall::Outcome::Succeeded}};
    for (const std::string& text : {diagnosis_text(quick, {}), diagnosis_json(quick), diagnosis_markdown(quick),
                                    diagnosis_junit(quick, false), github_annotations(quick)}) {
        EXPECT_THAT(text, HasSubstr("not started"));
    }
    EXPECT_THAT(diagnosis_prometheus(quick, false), HasSubstr("\ncudacheck_cuda_started 0\n"));
}

TEST(Github, AnAnnotationIsOneLine) {
    const std::string text = github_annotations(with_hostile_text());
    EXPECT_EQ(lines(text).size(), 3U);
    EXPECT_THAT(text,
                HasSubstr("::warning title=cudacheck toolkit-conflict::a|<b>\"c\"\\ 50%25 ::error::d [e](f) ?%0A"));
    EXPECT_THAT(github_outputs(with_hostile_text(), "index"), HasSubstr("architectures=8.9\ntorch-index=index\n"));
}

} // namespace
} // namespace cudacheck::testing
