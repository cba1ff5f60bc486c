#include "cudacheck/app/explain.hpp"

#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/report/finding_page.hpp"

namespace cudacheck::cli {
namespace {

/// An id wins over a file of the same name, which is still reachable as ./NAME.
std::optional<FindingId> finding_named(const std::string& subject, const Host& host) {
    const auto id = from_name<FindingId>(subject);
    const bool looks_like_id =
        contains(subject, "-") && subject != "-" && all_of(subject, [](char c) { return is_letter(c) || c == '-'; });
    if (!id && looks_like_id && !host.exists(subject)) {
        reject_name("file or finding", subject, names_of<FindingId>());
    }
    return id;
}

void write_pages(std::optional<FindingId> id, const Invocation& invocation) {
    const auto& table = invocation.context.tables.get<FindingPageTable>();
    if (invocation.format == Format::Text) {
        invocation.emit(id ? finding_page_text(table.page(*id), invocation.style) : finding_pages_markdown(table));
    } else if (id) {
        invocation.emit(json_text(finding_page_json(table.page(*id))));
    } else {
        JsonArray pages;
        for (const FindingPage& page : table.pages) {
            pages.push_back(finding_page_json(page));
        }
        invocation.emit(json_text(JsonObject{{"schema", 1}, {"pages", std::move(pages)}}));
    }
}

std::string read_subject(const std::string& path, const Tables& tables) {
    try {
        return read_pasted_file(path, tables);
    } catch (const InputError& error) {
        if (contains(path, "/") || (!contains(path, " ") && !parse_integer(path))) {
            throw;
        }
        throw InputError(std::string(error.what()) +
                         "; to explain a message, pipe it in: echo 'CUDA error 803' | cudacheck explain");
    }
}

Exit explain_text(const std::string& path, const Invocation& invocation) {
    if (path == "-" && terminal_info(Stream::Input).is_terminal) {
        tell_user(invocation.context.host.is_windows() ? "paste the text, then press Ctrl-Z and Enter"
                                                       : "paste the text, then press Ctrl-D");
    }
    const std::string text = read_subject(path, invocation.context.tables);
    const bool here = invocation.arguments.has("--here");
    const Diagnosis diagnosis = here ? explain_here(invocation.context, text, detect_options_of(invocation))
                                     : explain(invocation.context, text);
    const bool is_sound = here && diagnosis.findings.size() == 1 && diagnosis.findings[0].id == FindingId::UnknownError;
    const bool is_silent = diagnosis.status == Status::Undecided && diagnosis.findings.empty();
    if ((!is_sound && !is_silent) || invocation.format != Format::Text) {
        return report_diagnosis(diagnosis, invocation);
    }
    invocation.emit(here ? "No known CUDA error is in this text, and this machine shows no fault.\n"
                         : "Nothing in this text was recognised: no known CUDA error, and no GPU, driver or version.\n"
                           "Paste the whole error with the output of nvidia-smi, or run `cudacheck doctor` there.\n");
    return Exit::Undecided;
}

Exit run_explain(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const std::string subject = arguments.has("subject") ? arguments.value("subject") : "-";
    const std::optional<FindingId> id = finding_named(subject, invocation.context.host);
    if (arguments.has("--all") && arguments.has("subject")) {
        throw InputError("--all prints every finding's page, and takes no file or id");
    }
    if (arguments.has("--here") && (id || arguments.has("--all"))) {
        throw InputError("--here goes with a program's output, not with a finding's page");
    }
    if (arguments.has("--python") && !arguments.has("--here")) {
        throw InputError("--python names an environment of this machine, and needs --here");
    }
    if (id || arguments.has("--all")) {
        write_pages(id, invocation);
        return Exit::Ok;
    }
    return explain_text(subject, invocation);
}

} // namespace

Subcommand explain_command() {
    return {.name = "explain",
            .summary = "name the cause of an error from pasted output, or describe a finding",
            .options = {{.name = "subject",
                         .value = "FILE|-|ID",
                         .help = "a file of output, standard input (the default), or a finding's id",
                         .suggestions = names_of<FindingId>()},
                        {.name = "--here", .help = "the output is from this machine: use its facts too"},
                        python_option(),
                        {.name = "--all", .help = "print every finding's page, as Markdown"}},
            .examples = "cudacheck explain issue.txt\npython train.py 2>&1 | cudacheck explain --here\n"
                        "cudacheck explain driver-too-old",
            .run = run_explain};
}

} // namespace cudacheck::cli
