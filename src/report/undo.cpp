#include "cudacheck/report/undo.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "report/json_values.hpp"
#include "report/steps.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

const char* command_of(const Journal& journal) { return journal.is_fix() ? "fix" : "install"; }

/// Without their architectures.
Words names_of_packages(const Undo::Step& step) {
    Words names;
    for (const std::string& package : step.packages) {
        add_once(names, std::string(before(package, ":")));
    }
    return names;
}

Words all_that_stays(const LastRun& run) {
    Words sentences = run.blocked;
    append(sentences, run.undo.left);
    return sentences;
}

} // namespace

std::string undo_text(const LastRun& run, const Style& style) {
    Page page(style);
    page.paragraph(fmt::format("The last change is the {} of {}.", command_of(run.journal), run.journal.started.str()),
                   0, Colour::Bold);
    if (!run.undo.steps.empty()) {
        page.end_line().paragraph(style.verbose ? "To be taken back" : "To be taken back (-v shows the commands)", 0,
                                  Colour::Bold);
    }
    for (const Undo::Step& step : run.undo.steps) {
        page.put("  - ").wrap(step.title, 4);
        if (!step.python.empty() && !style.verbose) {
            page.pad_to(4).wrap("In the environment of " + printable(step.python), 4);
        }
        if (!step.packages.empty() && !style.verbose) {
            page.pad_to(4).wrap("This purges " + join_prose(names_of_packages(step)) + ".", 4);
        }
        for (const std::string& command : style.verbose ? step.commands : shell::Lines()) {
            page.command(command, 4);
        }
    }
    const Words stays = all_that_stays(run);
    if (!stays.empty()) {
        page.end_line().paragraph("Cannot be taken back", 0, Colour::Yellow);
    }
    for (const std::string& sentence : stays) {
        page.put("  - ").wrap(sentence, 4);
    }
    return page.str();
}

std::string undo_outcome_text(const InstallOutcome& outcome, const Style& style) {
    Page page(style);
    write_outcome(page, outcome, false);
    return page.str();
}

std::string undo_json(const std::optional<LastRun>& run, const InstallOutcome& outcome) {
    JsonArray steps;
    for (const Undo::Step& step : run ? run->undo.steps : std::vector<Undo::Step>()) {
        steps.emplace_back(JsonObject{{"title", step.title}, {"commands", step.commands}});
    }
    return json_text(JsonObject{{"schema", 1},
                                {"status", outcome.status},
                                {"message", outcome.message},
                                {"command", json_values::text_or_null(run ? command_of(run->journal) : "")},
                                {"started", json_values::text_or_null(run ? run->journal.started.str() : "")},
                                {"steps", steps},
                                {"left", run ? all_that_stays(*run) : Words()},
                                {"log", json_values::text_or_null(outcome.log)}});
}

} // namespace cudacheck
