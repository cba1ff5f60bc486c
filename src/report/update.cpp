#include "cudacheck/report/update.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/report/page.hpp"
#include "report/json_values.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using json_values::text_or_null;

std::string headline(const UpdateOutcome& outcome) {
    const std::string date = outcome.date.str();
    switch (outcome.status) {
    case UpdateOutcome::Status::Incomplete:
        return fmt::format("The other lists add nothing. The tables are of {}, and may be out of date.", date);
    case UpdateOutcome::Status::Available:
        return fmt::format("New since the tables of {} (the same command without --check takes it in):", date);
    case UpdateOutcome::Status::Updated:
        return fmt::format("Updated the tables in {}:", outcome.path);
    case UpdateOutcome::Status::Reset:
        return fmt::format("The embedded tables of {} are in use.", date);
    case UpdateOutcome::Status::Exported:
        return fmt::format("Wrote the tables of {} to {}, for cudacheck update --from.", date, outcome.path);
    default:
        return fmt::format("Nothing is new. The tables are of {}.", date);
    }
}

} // namespace

std::string update_text(const UpdateOutcome& outcome, const Style& style) {
    Page page(style);
    if (!outcome.unchecked.empty()) {
        page.paragraph("Could not check:", 0, Colour::Yellow);
    }
    for (const std::string& list : outcome.unchecked) {
        page.put("  - ").wrap(list, 4);
    }
    page.paragraph(headline(outcome), 0, Colour::Bold);
    for (const std::string& change : outcome.changes) {
        page.put("  + ", Colour::Green).wrap(change, 4);
    }
    for (const std::string& note : outcome.notes) {
        page.put("note: ", Colour::Yellow).wrap(note, 2);
    }
    return page.str();
}

std::string update_json(const UpdateOutcome& outcome) {
    return json_text(JsonObject{{"schema", 1},
                                {"status", outcome.status},
                                {"tables", outcome.date.str()},
                                {"changes", outcome.changes},
                                {"unchecked", outcome.unchecked},
                                {"notes", outcome.notes},
                                {"path", text_or_null(outcome.path)},
                                {"error", text_or_null(outcome.failure)}});
}

} // namespace cudacheck
