#include "cudacheck/app/explain.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/detector/paste/paste.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/matrix/symptoms/symptoms.hpp"
#include "cudacheck/snapshot/secrets.hpp"

namespace cudacheck {

std::string read_pasted_file(const std::string& path) {
    Result<std::string> text = read_input(path, largest_paste);
    if (!text) {
        throw InputError("cannot read " + text.error().message);
    }
    return std::move(*text);
}

Diagnosis explain(const Context& context, std::string_view text) {
    Diagnosis diagnosis = diagnose(context, read_snapshot_or_paste(text, "the input", context.tables), {}, {});
    const auto is_unknown = [](const Finding& finding) { return finding.id == FindingId::UnknownError; };
    if (diagnosis.machine.source == Machine::Source::Paste && all_of(diagnosis.findings, is_unknown) &&
        !shows_anything(diagnosis.machine)) {
        return {.machine = std::move(diagnosis.machine), .status = Status::Undecided};
    }
    return diagnosis;
}

Diagnosis explain_here(const Context& context, std::string_view text, const DetectOptions& options) {
    Machine machine = without_secrets(detect(context.host, context.tables, options));
    add_output(machine, text, context.tables);
    const Needs needs;
    Findings findings = check_with_symptoms({machine, needs, context.tables, context.host.today()});
    // The text counts as explained only if a finding accounts for its failure. Unrelated warnings do not.
    const auto answers_text = [](const Finding& finding) {
        return finding.witness != Witness::None || finding.id == FindingId::ProgramFault ||
               finding.id == FindingId::UnknownError;
    };
    if (status_of(findings) != Status::Error && !any_of(findings, answers_text)) {
        findings.push_back(unknown_error(machine, ""));
    }
    return conclude(context, std::move(machine), std::move(findings));
}

} // namespace cudacheck
