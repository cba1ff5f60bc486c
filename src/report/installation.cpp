#include "cudacheck/report/installation.hpp"

#include "cudacheck/app/undo.hpp"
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
    const Journal& journal = installation.journal;
    if (!outcome.log.empty() &&
        any_of(journal.steps, [](const shell::ScriptStep& step) { return !step.downloads.empty(); })) {
        page.end_line().put("Downloads, which can be deleted at the end: ").put(installation.folder).end_line();
    }
    write_outcome(page, outcome, !undo_of(journal, installation.plan.machine.system).steps.empty());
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
    report["undo"] = undo_of(journal, installation.plan.machine.system).commands();
    return json_text(report);
}

} // namespace cudacheck
