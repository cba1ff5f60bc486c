#include "cudacheck/report/verification.hpp"

#include "cudacheck/report/diagnosis.hpp"
#include "json_values.hpp"

#include <fmt/core.h>

#include <cmath>

namespace cudacheck {
namespace {

using namespace json_values;
using Outcome = Rung::Outcome;

constexpr std::size_t most_lines = 40;

/// The end of a failed rung's output.
std::vector<std::string> last_lines(const Rung& rung) {
    std::vector<std::string> kept;
    for (const std::string_view line : lines(rung.output)) {
        if (!trim(line).empty() && line != rung.detail) {
            kept.emplace_back(line);
        }
    }
    kept.erase(kept.begin(), kept.end() - static_cast<std::ptrdiff_t>(std::min(kept.size(), most_lines)));
    return kept;
}

OverviewRow row_of(const Rung& rung) {
    using State = OverviewRow::State;
    constexpr std::array states{State::Good, State::Warning, State::Absent, State::Error};
    OverviewRow row{states[static_cast<std::size_t>(rung.outcome)], std::string(rung.title()),
                    fmt::format("{}: {}", name_of(rung.outcome), rung.detail), last_lines(rung)};
    if (rung.outcome != Outcome::Skipped) {
        row.details.push_back(fmt::format("{:.2f} s", rung.seconds));
    }
    return row;
}

bool has_failed(const Rung& rung) { return rung.outcome == Outcome::Failed; }

std::string tally(const std::vector<Rung>& rungs) {
    std::vector<std::string> parts;
    for (const Outcome outcome : {Outcome::Passed, Outcome::Partial, Outcome::Skipped, Outcome::Failed}) {
        if (const auto count =
                std::count_if(rungs.begin(), rungs.end(), [&](const Rung& rung) { return rung.outcome == outcome; })) {
            parts.push_back(fmt::format("{} {}", count, name_of(outcome)));
        }
    }
    return join(parts, ", ") + ".";
}

Json::Object rung_json(const Rung& rung) {
    return {{"name", rung.kind},          {"framework", rung.framework},
            {"status", rung.outcome},     {"detail", rung.detail},
            {"output", last_lines(rung)}, {"seconds", std::round(rung.seconds * 1000) / 1000}};
}

} // namespace

std::string verification_text(const Verification& verification, const Style& style) {
    const std::vector<Finding>& findings = verification.diagnosis.findings;
    std::vector<OverviewRow> rows;
    rows.reserve(verification.rungs.size());
    for (const Rung& rung : verification.rungs) {
        rows.push_back(row_of(rung));
    }
    Page page(style);
    write_overview(page, rows);
    write_findings(page, findings);
    if (!verification.kept.empty()) {
        page.end_line().paragraph(fmt::format("The sample is kept as a CMake project in {}", verification.kept));
    }
    page.end_line().put(tally(verification.rungs), Colour::Bold);
    if (std::none_of(verification.rungs.begin(), verification.rungs.end(), has_failed) && !findings.empty()) {
        page.put(" " + verdict_sentence(findings), Colour::Bold);
    }
    if (!findings.empty()) {
        page.put(fmt::format(" More: cudacheck explain {}", name_of(findings.front().id)));
    }
    return page.end_line().str();
}

Json verification_json(const Verification& verification) {
    Json report = diagnosis_json(verification.diagnosis);
    report.set("rungs", each(verification.rungs, rung_json));
    report.set("kept", text_or_null(verification.kept));
    return report;
}

} // namespace cudacheck
