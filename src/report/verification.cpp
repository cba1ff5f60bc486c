#include "cudacheck/report/verification.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "report/json_values.hpp"

#include <fmt/core.h>

#include <cmath>

namespace cudacheck {
namespace {

using namespace json_values;
using Outcome = Stage::Outcome;

constexpr std::size_t most_lines = 40;

/// The end of a failed stage's output.
std::vector<std::string> last_lines(const Stage& stage) {
    std::vector<std::string> kept;
    for (const std::string_view line : lines(stage.output)) {
        if (!trim(line).empty() && line != stage.detail) {
            kept.emplace_back(line);
        }
    }
    kept.erase(kept.begin(), kept.end() - static_cast<std::ptrdiff_t>(std::min(kept.size(), most_lines)));
    return kept;
}

OverviewRow row_of(const Stage& stage) {
    using State = OverviewRow::State;
    constexpr std::array states{State::Good, State::Warning, State::Absent, State::Error};
    OverviewRow row{states[static_cast<std::size_t>(stage.outcome)], std::string(stage.title()),
                    fmt::format("{}: {}", name_of(stage.outcome), stage.detail), last_lines(stage)};
    if (stage.outcome != Outcome::Skipped) {
        row.details.push_back(fmt::format("{:.2f} s", stage.seconds));
    }
    return row;
}

bool has_failed(const Stage& stage) { return stage.outcome == Outcome::Failed; }

std::string tally(const std::vector<Stage>& stages) {
    std::vector<std::string> parts;
    for (const Outcome outcome : {Outcome::Passed, Outcome::Partial, Outcome::Skipped, Outcome::Failed}) {
        if (const auto count = std::count_if(stages.begin(), stages.end(),
                                             [&](const Stage& stage) { return stage.outcome == outcome; })) {
            parts.push_back(fmt::format("{} {}", count, name_of(outcome)));
        }
    }
    return join(parts, ", ") + ".";
}

JsonObject stage_json(const Stage& stage) {
    return {{"name", stage.kind},          {"framework", stage.framework},
            {"status", stage.outcome},     {"detail", stage.detail},
            {"output", last_lines(stage)}, {"seconds", std::round(stage.seconds * 1000) / 1000}};
}

} // namespace

std::string verification_text(const Verification& verification, const Style& style) {
    const std::vector<Finding>& findings = verification.diagnosis.findings;
    std::vector<OverviewRow> rows;
    rows.reserve(verification.stages.size());
    for (const Stage& stage : verification.stages) {
        rows.push_back(row_of(stage));
    }
    Page page(style);
    write_overview(page, rows);
    write_findings(page, findings, verification.diagnosis.machine.system);
    if (!verification.kept.empty()) {
        page.end_line().paragraph(fmt::format("The sample is kept as a CMake project in {}", verification.kept));
    }
    page.end_line().put(tally(verification.stages), Colour::Bold);
    if (std::none_of(verification.stages.begin(), verification.stages.end(), has_failed) && !findings.empty()) {
        page.put(" " + verdict_sentence(findings), Colour::Bold);
    }
    if (!findings.empty()) {
        page.put(fmt::format(" More: cudacheck explain {}", name_of(findings.front().id)));
    }
    return page.end_line().str();
}

std::string verification_json(const Verification& verification) {
    Json report = diagnosis_object(verification.diagnosis);
    report["rungs"] = each(verification.stages, stage_json);
    report["kept"] = text_or_null(verification.kept);
    return json_text(report);
}

} // namespace cudacheck
