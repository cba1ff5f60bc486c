#include "cli/help.hpp"
#include "cli/parser.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/core/program_version.hpp"
#include "cudacheck/report/diagnosis.hpp"

#include <fmt/core.h>

namespace cudacheck::cli {
namespace {

struct ManualEntry {
    std::string term;
    std::string meaning;

    bool operator==(const ManualEntry&) const = default;
};

/// One heading of the manual, in no format yet. Any part but the title may be empty.
struct ManualSection {
    std::string title;
    std::string prose;
    std::string usage;
    std::string term_heading;
    std::vector<ManualEntry> entries;
    std::string examples;
    /// In Markdown: a line that names the options which an earlier section has described.
    std::string repeated;
};

char capital(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

std::string as_sentence(const std::string& text) { return capital(text.front()) + text.substr(1) + "."; }

std::vector<ManualEntry> entries_of(const std::vector<Option>& options) {
    std::vector<ManualEntry> entries;
    entries.reserve(options.size());
    for (const Option& option : options) {
        entries.push_back({synopsis_of(option), option.help});
    }
    return entries;
}

ManualSection section_of(const Subcommand& command) {
    std::vector<Option> options = command.options;
    for (const Option& option : all_options(command)) {
        if (option.name == "--format" && !command.formats.empty()) {
            options.push_back(option);
        }
    }
    return {command.name, as_sentence(command.summary), usage_of(command),
            "Option",     entries_of(options),          command.examples};
}

std::vector<ManualSection> general_sections() {
    return {
        {.title = "Options of every command",
         .prose = "An option that is shown with three dots may be given several times.",
         .term_heading = "Option",
         .entries = entries_of(all_options({}))},
        {.title = "Exit status",
         .prose = "It is the same in every format.",
         .term_heading = "Status",
         .entries = {{"0", "no error (with --strict: no warning either); a plan was found"},
                     {"1", "an error finding, an unmet requirement, no possible plan, or a failed step"},
                     {"2", "a wrong call or unreadable input; standard error names the cause"},
                     {"3", "undecided: a required fact could not be observed, explain recognised nothing, or update "
                           "could not check a list; from install, waiting for a restart or a step by hand"}}},
        {.title = "Environment",
         .term_heading = "Variable",
         .entries = {
             {"CUDACHECK_DATA_DIR", "the default of --data-dir"},
             {"CUDACHECK_PYTHON", "the interpreter to judge before any active one; python -m cudacheck sets it"},
             {"NO_COLOR", "turns colour off, unless it is empty"},
             {"COLUMNS", "the width of text reports"}}}};
}

/// A line of roff that prints `text` as it is, so that it can be copied.
std::string roff_line(std::string_view text) {
    std::string line = replace_all(replace_all(text, "\\", "\\e"), "-", "\\-");
    line = replace_all(replace_all(line, "'", "\\(aq"), "\"", "\\(dq");
    return (line.starts_with('.') ? "\\&" : "") + line + "\n";
}

std::string roff_section(const ManualSection& section, std::string_view macro, std::string_view title) {
    std::string page = fmt::format("{} {}\n", macro, title);
    if (!section.usage.empty()) {
        page += ".B " + roff_line(section.usage) + ".PP\n";
    }
    if (!section.prose.empty()) {
        page += roff_line(section.prose);
    }
    for (const ManualEntry& entry : section.entries) {
        page += ".TP\n.B " + roff_line(entry.term) + roff_line(entry.meaning);
    }
    if (!section.examples.empty()) {
        page += ".PP\nExamples:\n.RS\n.nf\n";
        for (const std::string_view example : lines(section.examples)) {
            page += roff_line(trim(example));
        }
        page += ".fi\n.RE\n";
    }
    return page;
}

std::string man_page(const Tables& tables) {
    std::string page =
        fmt::format(".TH CUDACHECK 1 {} \"cudacheck {}\"\n.nh\n.ad l\n", tables.updated().str(), program_version());
    page += ".SH NAME\ncudacheck \\- check a CUDA environment and help to install one\n"
            ".SH SYNOPSIS\n.B cudacheck\nCOMMAND [OPTIONS]\n"
            ".SH DESCRIPTION\nStart with\n.BR \"cudacheck doctor\" .\n"
            "Only fix, undo, download, install, update, toolkit use and toolkit remove change the machine.\n"
            ".SH COMMANDS\n";
    for (const Subcommand& command : subcommands()) {
        page += roff_section(section_of(command), ".SS", command.name);
    }
    for (const ManualSection& section : general_sections()) {
        std::string title = section.title;
        for (char& c : title) {
            c = capital(c);
        }
        page += roff_section(section, ".SH", title);
    }
    return page;
}

std::string markdown_section(const ManualSection& section) {
    std::string page = "\n## " + section.title + "\n";
    if (!section.usage.empty()) {
        page += "\n`" + section.usage + "`\n";
    }
    if (!section.prose.empty()) {
        page += "\n" + section.prose + "\n";
    }
    if (!section.entries.empty()) {
        page += "\n| " + section.term_heading + " | Meaning |\n|---|---|\n";
    }
    for (const ManualEntry& entry : section.entries) {
        page += fmt::format("| `{}` | {} |\n", replace_all(entry.term, "|", "\\|"),
                            replace_all(replace_all(entry.meaning, "|", "\\|"), "<", "\\<"));
    }
    page += section.repeated;
    if (!section.examples.empty()) {
        page += "\n```\n" + std::string(trim(section.examples)) + "\n```\n";
    }
    return page;
}

/// Takes the entries that one of the `earlier` sections has out of the table, and names them below it.
ManualSection without_repeats(ManualSection section, const std::vector<ManualSection>& earlier) {
    for (const ManualSection& other : earlier) {
        std::vector<std::string> names;
        for (const ManualEntry& entry : other.entries) {
            if (std::erase(section.entries, entry) != 0) {
                names.push_back(fmt::format("`{}`", before(after(entry.term, ", ").value_or(entry.term), " ")));
            }
        }
        if (!names.empty()) {
            section.repeated += fmt::format("\nAs for [`{0}`](#{0}): {1}.\n", other.title, join(names, ", "));
        }
    }
    return section;
}

std::string markdown_manual() {
    std::string page = "# Commands\n\n`cudacheck manual --format markdown` writes this page.\n";
    std::vector<ManualSection> commands;
    for (const Subcommand& command : subcommands()) {
        commands.push_back(without_repeats(section_of(command), commands));
        page += markdown_section(commands.back());
    }
    for (const ManualSection& section : general_sections()) {
        page += markdown_section(section);
    }
    return page;
}

Json manual_json() {
    JsonArray commands;
    for (const Subcommand& command : subcommands()) {
        JsonArray options;
        for (const Option& option : all_options(command)) {
            options.emplace_back(JsonObject{{"name", option.name},
                                            {"value", option.value.empty() ? Json() : Json(option.value)},
                                            {"help", option.help},
                                            {"repeats", option.repeats},
                                            {"suggestions", option.suggestions}});
        }
        commands.emplace_back(
            JsonObject{{"name", command.name}, {"summary", command.summary}, {"options", std::move(options)}});
    }
    return JsonObject{{"schema", 1}, {"commands", std::move(commands)}};
}

Exit run_manual(const Invocation& invocation) {
    invocation.emit(invocation.format == Format::Json       ? json_text(manual_json())
                    : invocation.format == Format::Markdown ? markdown_manual()
                                                            : man_page(invocation.context.tables));
    return Exit::Ok;
}

} // namespace

Subcommand manual_command() {
    return {.name = "manual",
            .summary = "print the manual page, as source for man or as Markdown",
            .formats = {Format::Markdown},
            .examples = "cudacheck manual | man -l -",
            .run = run_manual};
}

} // namespace cudacheck::cli
