#include "cli/consent.hpp"

#include "cli/fetch_meter.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/shell/consents.hpp"

#include <fmt/core.h>

#include <cstdio>

namespace cudacheck::cli {

std::vector<Option> run_options() {
    return {{.name = "--yes", .help = "agree to the steps and to NVIDIA's licence", .alias = "-y"},
            {.name = "--allow-removal", .help = "agree to the steps that remove software"},
            {.name = "--stop-desktop", .help = "agree to the step that stops the desktop"},
            {.name = "--stop-containers", .help = "agree to the restart of Docker, which stops running containers"},
            {.name = "--dir", .value = "DIR", .help = "keep downloads here, and use those that download put here"},
            {.name = "--continue", .help = "go on past the restart or manual step that an earlier run waits for"},
            {.name = "--restart", .help = "give up an unfinished run and plan afresh"},
            {.name = "--skip-checks", .help = "start although the disk seems too full"}};
}

bool can_ask() { return terminal_info(Stream::Input).is_terminal; }

void refuse_without_terminal() {
    throw InputError("there is no terminal to ask on, so nothing was changed; to agree, add --yes");
}

bool confirm(const std::string& question) {
    if (!can_ask()) {
        return false;
    }
    static_cast<void>(write_stream(Stream::Errors, "\n" + printable(question) + " [y/N] "));
    std::string answer;
    for (int c = std::getchar(); c != '\n' && c != EOF; c = std::getchar()) {
        answer += static_cast<char>(c);
    }
    return iequals(trim(answer), "y") || iequals(trim(answer), "yes");
}

Result<bool> ask_consents(const shell::ScriptSteps& steps, std::size_t done, const Arguments& arguments) {
    const bool yes = arguments.has("--yes");
    if (!yes && !confirm("Run these steps?")) {
        return false;
    }
    for (const shell::ConsentQuestion& consent : shell::consent_questions(steps)) {
        if (consent.last_step <= done || arguments.has(consent.sh_option) ||
            (yes && consent.consent == Consent::Licence)) {
            continue;
        }
        if (!can_ask()) {
            return Error{
                fmt::format("{} --yes does not answer that; to agree, add {}", consent.question, consent.sh_option)};
        }
        if (!confirm(consent.question)) {
            return false;
        }
    }
    return true;
}

InstallConsole console_of(const Invocation& invocation) {
    const Stream stream = invocation.format == Format::Json ? Stream::Errors : Stream::Output;
    return {[stream](std::string_view text) { static_cast<void>(write_stream(stream, text)); }, confirm,
            fetch_options_of(invocation)};
}

Style console_style(const Invocation& invocation) {
    Style style = invocation.terminal_style;
    style.colour = style.colour && invocation.format != Format::Json;
    return style;
}

Exit exit_for(InstallEnd end) {
    if (end == InstallEnd::Waiting) {
        return Exit::Undecided;
    }
    return end == InstallEnd::Ok || end == InstallEnd::DryRun ? Exit::Ok : Exit::Failed;
}

} // namespace cudacheck::cli
