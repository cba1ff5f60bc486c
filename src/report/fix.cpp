#include "cudacheck/report/fix.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "report/json_values.hpp"
#include "report/steps.hpp"

namespace cudacheck {
namespace {

void write_changes_for_this_shell(Page& page, const Steps& steps, const System& system) {
    if (steps.empty()) {
        return;
    }
    if (system.is_windows()) {
        page.end_line().paragraph("Open a new terminal, which gets the new settings.", 0, Colour::Bold);
        return;
    }
    page.end_line().paragraph(shell::type_it_yourself, 0, Colour::Bold);
    for (const Step& step : steps) {
        write_step(page.pad_to(2), shell::script_step(step, system), system, 4);
    }
}

void write_dry_run(Page& page, const std::vector<FixAttempt>& attempts, const System& system) {
    std::vector<std::optional<StepId>> shown;
    for (const FixAttempt& attempt : attempts) {
        page.end_line().put("Would mend: ", Colour::Green).wrap(attempt.summary, 2, Colour::Bold);
        if (all_of(attempt.steps, [&](const shell::ScriptStep& step) { return has(shown, step.id); })) {
            page.paragraph("The steps above do that too.", 2);
            continue;
        }
        write_numbered_steps(page, attempt.steps, 0, system);
        for (const shell::ScriptStep& step : attempt.steps) {
            shown.push_back(step.id);
        }
    }
}

} // namespace

std::string proposal_text(const Finding& finding, const System& system, const Style& style) {
    Style whole = style;
    whole.verbose = true;
    Page page(whole);
    write_findings(page, {finding}, system);
    return "\n" + page.str();
}

std::string fix_text(const FixOutcome& outcome, const Style& style) {
    const System& system = outcome.diagnosis.machine.system;
    Page page(style);
    std::vector<Finding> left = outcome.is_half_way ? std::vector<Finding>() : outcome.diagnosis.findings;
    std::erase_if(left, [&](const Finding& one) {
        return one.severity == Severity::Note || any_of(outcome.attempts, [&](const FixAttempt& attempt) {
                   return attempt.fault == one.fault() &&
                          (attempt.end == FixAttempt::End::Declined || outcome.status == InstallEnd::DryRun);
               });
    });
    if (outcome.status == InstallEnd::DryRun) {
        write_dry_run(page, outcome.attempts, system);
    }
    const char* mended = outcome.for_this_shell.empty() ? "Mended: " : "Mended, with the lines below: ";
    for (const FixAttempt& attempt : outcome.attempts) {
        if (attempt.end == FixAttempt::End::Mended && !attempt.steps.empty()) {
            (page.str().empty() ? page.end_line() : page).put(mended, Colour::Green).wrap(attempt.summary, 2);
        }
    }
    if (!left.empty()) {
        page.end_line().paragraph("What is left", 0, Colour::Bold);
        write_findings(page, left, system);
    }
    write_changes_for_this_shell(page, outcome.for_this_shell, system);
    if (!outcome.downloads.empty()) {
        page.end_line().put("Downloads, which can be deleted at the end: ").put(outcome.downloads).end_line();
    }
    write_outcome(page, outcome, outcome.can_be_undone);
    return page.str();
}

std::string fix_json(const FixOutcome& outcome) {
    JsonArray attempts;
    for (const FixAttempt& attempt : outcome.attempts) {
        attempts.emplace_back(JsonObject{{"id", attempt.fault.id},
                                         {"summary", attempt.summary},
                                         {"result", attempt.end},
                                         {"steps", steps_json(attempt.steps)}});
    }
    const Diagnosis& diagnosis = outcome.diagnosis;
    return json_text(JsonObject{
        {"schema", 1},
        {"status", outcome.status},
        {"message", outcome.message},
        {"attempts", attempts},
        {"for_this_shell", steps_json(shell::script_steps(outcome.for_this_shell, diagnosis.machine.system))},
        {"findings", findings_json(diagnosis.findings, diagnosis.machine.system)},
        {"machine", machine_json(diagnosis.machine)},
        {"log", json_values::text_or_null(outcome.log)}});
}

} // namespace cudacheck
