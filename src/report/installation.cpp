#include "cudacheck/report/installation.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/report/plan.hpp"
#include "report/json_values.hpp"
#include "report/steps.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

void write_remaining_steps(Page& page, const Journal& journal, const System& system) {
    page.paragraph(fmt::format("Going on with the install of {}: {} of {} done. --restart plans afresh instead.",
                               journal.started.str(), journal.finished, counted(journal.steps.size(), "step")),
                   0, Colour::Bold);
    write_numbered_steps(page, journal.steps, journal.finished, system);
}

void write_undo(Page& page, const Undo& undo) {
    if (!undo.commands.empty()) {
        page.end_line().paragraph("To undo it (also in undo.txt, beside the log):", 0, Colour::Bold);
    }
    for (const std::string& command : undo.commands) {
        page.command(command, 2);
    }
    if (!undo.left.empty()) {
        page.end_line().paragraph("To be undone by hand, if at all:", 0, Colour::Bold);
    }
    for (const std::string& title : undo.left) {
        page.put("  - ").wrap(title, 4);
    }
}

} // namespace

std::string installation_text(const Installation& installation, const Style& style) {
    Page page(style);
    if (installation.resumed) {
        write_remaining_steps(page, installation.journal, installation.plan.machine.system);
    }
    for (const std::string& note : installation.notes) {
        page.end_line().paragraph(note, 0, Colour::Yellow);
    }
    return (installation.resumed ? "" : plan_text(installation.plan, style, RunBy::Install)) + page.str();
}

std::string outcome_text(const Installation& installation, const InstallOutcome& outcome, const Style& style) {
    Page page(style);
    if (!outcome.log.empty()) {
        write_undo(page, undo_of(installation.journal, installation.plan.machine.system));
        page.end_line().put("Log: ").put(outcome.log).end_line();
        if (any_of(installation.journal.steps, [](const shell::ScriptStep& step) { return !step.downloads.empty(); })) {
            page.put("Downloads, which can be deleted at the end: ").put(installation.folder).end_line();
        }
    }
    if (!outcome.message.empty()) {
        const Colour colour = outcome.status == InstallEnd::Ok ? Colour::Green
                              : outcome.status == InstallEnd::Waiting || outcome.status == InstallEnd::DryRun
                                  ? Colour::Yellow
                                  : Colour::Red;
        page.end_line().paragraph(outcome.message, 0, colour);
    }
    return page.str();
}

std::string outcome_json(const Installation& installation, const InstallOutcome& outcome) {
    using json_values::text_or_null;
    const Journal& journal = installation.journal;
    Json report = plan_object(installation.plan);
    if (installation.resumed) {
        // They would describe the half-changed machine, and not these steps.
        report["selection"] = nullptr;
        report["reasons"] = JsonArray();
    }
    JsonArray backups;
    for (const Backup& backup : journal.backups) {
        if (!backup.edit.before.empty()) {
            backups.emplace_back(JsonObject{{"file", backup.edit.file}, {"copy", backup.edit.before}});
        }
    }
    report["status"] = outcome.status;
    report["steps"] = steps_json(journal.steps);
    report["message"] = text_or_null(outcome.message);
    report["notes"] = installation.notes;
    report["resumed"] = installation.resumed;
    report["finished_steps"] = journal.finished;
    report["log"] = text_or_null(outcome.log);
    report["backups"] = backups;
    report["undo"] = undo_of(journal, installation.plan.machine.system).commands;
    return json_text(report);
}

} // namespace cudacheck
