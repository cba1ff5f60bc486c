#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "support/steps.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Diagnosis broken_machine() {
    Diagnosis diagnosis{.status = Status::Error};
    diagnosis.machine.gpus = {{{.name = "Evil\x1b[2J GPU"}, {.name = "Evil\x1b[2J GPU"}}, true};
    diagnosis.machine.toolkits.complete = true;
    diagnosis.machine.driver.version = Fact<Version>::unobserved("timed out");
    diagnosis.findings = {
        {.id = FindingId::NouveauActive,
         .area = Area::Gpu,
         .summary = "nouveau holds the GPU",
         .evidence = {"One two three four five six seven eight nine ten eleven twelve."},
         .fix = {step_running({{"a", "command", "that", "is", "far", "longer", "than", "the", "page", "is", "wide"}})}},
        {.id = FindingId::DriverNotLoaded, .summary = "not loaded", .caused_by = FindingId::NouveauActive}};
    return diagnosis;
}

TEST(DiagnosisText, WrapsProseButNeverACommand) {
    const std::string text = diagnosis_text(broken_machine(), {.width = 40});
    EXPECT_THAT(text, HasSubstr("\n  One two three four five six seven\n  eight nine"));
    EXPECT_THAT(text, HasSubstr("\n    a command that is far longer than the page is wide\n"));
}

TEST(DiagnosisText, ALongFixIsSpelledOutForAnErrorAndForAWarningOnlyOnRequest) {
    Diagnosis diagnosis = broken_machine();
    diagnosis.findings[0].fix.assign(4, step_running({{"first", "command"}, {"second", "command"}}));
    EXPECT_THAT(diagnosis_text(diagnosis, {}), HasSubstr("first command"));
    diagnosis.findings[0].severity = Severity::Warning;
    EXPECT_THAT(diagnosis_text(diagnosis, {}), AllOf(HasSubstr("Mend it"), Not(HasSubstr("first command"))));
    EXPECT_THAT(diagnosis_text(diagnosis, {.verbose = true}), HasSubstr("first command"));
}

TEST(DiagnosisText, FoldsAnEffectUnderItsCauseAndCountsItOnce) {
    const std::string text = diagnosis_text(broken_machine(), {});
    EXPECT_THAT(text, HasSubstr("Follows from it: not loaded [driver-not-loaded]"));
    EXPECT_THAT(text, HasSubstr("1 error. More: cudacheck explain nouveau-active"));
}

TEST(DiagnosisText, HasEscapesAndSymbolsOnlyWhenTheStyleAsks) {
    const std::string plain = diagnosis_text(broken_machine(), {});
    EXPECT_THAT(plain, HasSubstr("x GPU       2 x Evil?[2J GPU"));
    EXPECT_THAT(plain, Not(HasSubstr("\x1b")));
    EXPECT_THAT(diagnosis_text(broken_machine(), {.colour = true, .unicode = true}), HasSubstr("\x1b[1;31m✗"));
}

TEST(DiagnosisText, TheCrossGoesToTheFindingsSubjectAlone) {
    Diagnosis diagnosis{.status = Status::Error};
    diagnosis.machine.gpus = {{{.name = "L4", .bus_id = "0000:01:00.0"}, {.name = "L4", .bus_id = "0000:02:00.0"}}};
    diagnosis.machine.toolkits = {{{.path = "/idle", .nvcc = "nvcc"}, {.path = "/used", .active = true}}};
    diagnosis.machine.cudnns = {{{.path = "/sound"}, {.path = "/faulty"}}};
    diagnosis.findings = {{.area = Area::Gpu, .places = std::vector<std::size_t>{1}},
                          {.area = Area::Toolkit},
                          {.area = Area::Cudnn, .places = std::vector<std::size_t>{1}}};
    EXPECT_THAT(diagnosis_text(diagnosis, {}),
                AllOf(HasSubstr("+ GPU       L4, at 0000:01:00.0\nx GPU       L4, at 0000:02:00.0\n"),
                      HasSubstr("x Toolkit   unknown version in /used (on PATH)\n+ Toolkit"),
                      HasSubstr("in /sound\nx cuDNN")));
    diagnosis.findings[0].places.emplace();
    EXPECT_THAT(diagnosis_text(diagnosis, {}), HasSubstr("? GPU       2 x L4"));
}

TEST(DiagnosisJson, TellsAbsentFromUnobserved) {
    const Json report = diagnosis_object(broken_machine());
    const JsonField machine = JsonField(report)["machine"];
    EXPECT_FALSE(machine["driver"].present());
    const std::string unobserved = machine["unobserved"].json().dump();
    EXPECT_THAT(unobserved, HasSubstr(R"({"fact":"driver","reason":"timed out"})"));
    EXPECT_THAT(unobserved, Not(HasSubstr("toolkits")));
    EXPECT_EQ(JsonField(report)["findings"].items()[1]["caused_by"].string(), "nouveau-active");
}

} // namespace
} // namespace cudacheck::testing
