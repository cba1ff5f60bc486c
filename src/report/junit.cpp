#include "cudacheck/report/ci.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "report/finding_details.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cudacheck {
namespace {

struct TestCase {
    std::string_view group;
    std::string name;
    /// "failure", "error" (could not be decided), "skipped", or empty for a pass.
    std::string_view element;
    std::string message;
    std::string details;
};

std::string xml(std::string_view text) {
    std::vector<std::string> safe;
    for (const std::string_view line : lines(text)) {
        std::string& escaped = safe.emplace_back();
        for (const char c : printable(line)) {
            escaped += c == '&'   ? "&amp;"
                       : c == '<' ? "&lt;"
                       : c == '>' ? "&gt;"
                       : c == '"' ? "&quot;"
                                  : std::string{c};
        }
    }
    return join(safe, "\n");
}

std::vector<TestCase> cases_of(const Diagnosis& diagnosis, bool strict) {
    constexpr auto elements = spelled("", "failure", "error", "skipped");
    std::vector<TestCase> cases;
    for (const RequirementResult& result : diagnosis.requirements) {
        cases.push_back({"requirements", result.requirement.text, elements[static_cast<std::size_t>(result.outcome)],
                         "found: " + result.found});
    }
    for (const Finding& finding : diagnosis.findings) {
        if (finding.caused_by) {
            continue;
        }
        const std::string details = finding_details(finding, diagnosis.findings, diagnosis.machine.system);
        const auto stated = std::find_if(cases.begin(), cases.end(), [&](const TestCase& known) {
            return finding.subject == FindingSubject{FindingSubject::Kind::Requirement, known.name};
        });
        if (stated != cases.end()) {
            stated->details = details;
            continue;
        }
        const bool fails = finding.severity == Severity::Error || (strict && finding.severity == Severity::Warning);
        const std::string_view element = finding.ignored     ? "skipped"
                                         : finding.undecided ? "error"
                                         : fails             ? "failure"
                                                             : "";
        cases.push_back({"findings", fmt::format("{}: {}", name_of(finding.id), finding.summary), element,
                         finding.summary, details});
    }
    // A report with no test in it counts as broken in some readers.
    if (cases.empty()) {
        cases.push_back({"findings", "none", "", verdict_sentence(diagnosis.findings)});
    }
    if (diagnosis.machine.skipped_cuda_start()) {
        cases.push_back({"probes", "cuInit", "skipped", std::string(unstarted_caveat)});
    }
    return cases;
}

} // namespace

std::string diagnosis_junit(const Diagnosis& diagnosis, bool strict) {
    const std::vector<TestCase> cases = cases_of(diagnosis, strict);
    const auto count = [&](std::string_view element) {
        return std::count_if(cases.begin(), cases.end(), [&](const TestCase& one) { return one.element == element; });
    };
    const std::string totals = fmt::format(R"(name="cudacheck" tests="{}" failures="{}" errors="{}")", cases.size(),
                                           count("failure"), count("error"));
    std::string text =
        fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} skipped=\"{1}\">\n",
                    totals, count("skipped"));
    for (const TestCase& one : cases) {
        text +=
            fmt::format("    <testcase classname=\"cudacheck.{}\" name=\"{}\">\n", one.group, xml(printable(one.name)));
        const std::string body = xml(one.details.empty() ? one.message : one.details);
        text += one.element.empty() ? fmt::format("      <system-out>{}</system-out>\n", body)
                                    : fmt::format("      <{0} message=\"{1}\">{2}</{0}>\n", one.element,
                                                  xml(printable(one.message)), body);
        text += "    </testcase>\n";
    }
    return text + "  </testsuite>\n</testsuites>\n";
}

} // namespace cudacheck
