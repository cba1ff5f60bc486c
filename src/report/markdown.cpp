#include "cudacheck/model/cause.hpp"
#include "cudacheck/report/ci.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/shell/lines.hpp"
#include "report/finding_details.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

struct Markdown {
    std::string text;

    static std::string prose(std::string_view outside) {
        std::string escaped;
        for (const char c : printable(outside)) {
            // An entity for `@` keeps a name from becoming a mention, which a backslash does not.
            escaped += c == '<'                                            ? "&lt;"
                       : c == '>'                                          ? "&gt;"
                       : c == '&'                                          ? "&amp;"
                       : c == '@'                                          ? "&#64;&#8203;"
                       : contains("\\`*_[]|#~$!", std::string_view(&c, 1)) ? std::string{'\\', c}
                                                                           : std::string{c};
        }
        return escaped;
    }

    void table_row(std::initializer_list<std::string_view> cells) {
        for (const std::string_view cell : cells) {
            text += "| " + prose(cell) + " ";
        }
        text += "|\n";
    }

    void commands(const std::vector<std::string>& all) {
        std::string body;
        const std::string joined = join(all, "\n");
        for (const std::string_view line : lines(joined)) {
            body += printable(line) + "\n";
        }
        std::string fence = "```";
        while (contains(body, fence)) {
            fence += '`';
        }
        text += fmt::format("\n{0}\n{1}{0}\n", fence, body);
    }
};

void write_finding(Markdown& page, const Finding& finding, const std::vector<Finding>& findings, const System& system) {
    page.text += fmt::format("\n**{}** `{}`: {}\n\n", standing_of(finding), name_of(finding.id),
                             Markdown::prose(finding.summary));
    for (const std::string& sentence : finding.evidence) {
        page.text += "- " + Markdown::prose(sentence) + "\n";
    }
    for (const Finding& effect : findings) {
        if (cause_of(effect, findings) == &finding) {
            page.text +=
                fmt::format("- Follows from it: `{}`, {}\n", name_of(effect.id), Markdown::prose(effect.summary));
        }
    }
    if (!finding.tell.empty()) {
        page.text += fmt::format("\n{}\n", tell_lead);
        page.commands({finding.tell});
    }
    for (const Step& step : finding.fix) {
        page.text +=
            fmt::format("\n{}: {}{}\n", &step == finding.fix.data() ? "Fix" : "Then", Markdown::prose(step.title),
                        step.note.empty() ? "" : ". " + Markdown::prose(step.note));
        if (const shell::Lines typed = shell::typed_lines(step, system); !typed.empty()) {
            page.commands(typed);
        }
    }
}

void write_tables(Markdown& page, const Diagnosis& diagnosis) {
    constexpr auto states = spelled("ok", "-", "unknown", "warning", "error");
    if (diagnosis.requirements.empty()) {
        page.text += "\n| Part | Found | State |\n|---|---|---|\n";
        for (const OverviewRow& row : overview(diagnosis)) {
            page.table_row({row.label, row.text, states[static_cast<std::size_t>(row.state)]});
        }
        return;
    }
    page.text += "\n| Wanted | Found | Outcome |\n|---|---|---|\n";
    for (const RequirementResult& result : diagnosis.requirements) {
        page.table_row({result.requirement.text, result.found, name_of(result.outcome)});
    }
    // What no requirement names was not judged, so it must not be called ok.
    page.text += "\n| Part | Found |\n|---|---|\n";
    for (const OverviewRow& row : overview(diagnosis)) {
        page.table_row({row.label, row.text});
    }
}

} // namespace

std::string diagnosis_markdown(const Diagnosis& diagnosis) {
    Markdown page;
    page.text = fmt::format("### cudacheck: {}\n", verdict_sentence(diagnosis.findings));
    write_tables(page, diagnosis);
    for (const Finding& finding : diagnosis.findings) {
        if (!finding.caused_by) {
            write_finding(page, finding, diagnosis.findings, diagnosis.machine.system);
        }
    }
    return page.text;
}

} // namespace cudacheck
