#include "cli/fetch_meter.hpp"
#include "cli/plan_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/report/installation.hpp"
#include "cudacheck/shell/consents.hpp"

#include <fmt/core.h>

#include <cstdio>

namespace cudacheck::cli {
namespace {

bool can_ask() { return terminal_info(Stream::Input).is_terminal; }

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

/// `--yes` stands for the plan and its licence. Each other consent needs its own answer.
bool has_consent(const Installation& installation, const Arguments& arguments) {
    const bool yes = arguments.has("--yes");
    if (!yes && !installation.only_verifies() && !confirm("Run these steps?")) {
        return false;
    }
    for (const shell::ConsentQuestion& consent : shell::consent_questions(installation.journal.steps)) {
        if (consent.last_step <= installation.journal.finished || arguments.has(consent.sh_option) ||
            (yes && consent.consent == Consent::Licence)) {
            continue;
        }
        if (!can_ask()) {
            throw InputError(fmt::format("{} --yes does not answer that. Nothing was changed; to agree, add {}",
                                         consent.question, consent.sh_option));
        }
        if (!confirm(consent.question)) {
            return false;
        }
    }
    return true;
}

InstallOutcome attempt(const Invocation& invocation, WritableHost& disk, Installation& installation,
                       const InstallInput& input, const InstallConsole& console) {
    if (installation.journal.steps.empty()) {
        return {InstallEnd::Impossible};
    }
    const std::string obstacle = install_obstacle(invocation.context.host, disk, installation, input);
    if (invocation.arguments.has("--dry-run")) {
        return {InstallEnd::DryRun, std::string(trim(obstacle + " This was a dry run: nothing was changed."))};
    }
    if (!obstacle.empty() || !has_consent(installation, invocation.arguments)) {
        return {InstallEnd::Refused, std::string(trim(obstacle + " Nothing was changed."))};
    }
    return execute(invocation.context, disk, installation, input, console);
}

Exit run_install(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const InstallInput input{.plan = plan_input_of(invocation),
                             .folder = arguments.value("--dir"),
                             .restart = arguments.has("--restart"),
                             .go_on = arguments.has("--continue"),
                             .skip_checks = arguments.has("--skip-checks")};
    refuse_other_machine(input.plan.source);
    const bool is_dry = arguments.has("--dry-run");
    const bool may_run = !is_dry && (arguments.has("--yes") || can_ask());
    const auto disk = make_native_writable_host();
    const auto lock = may_run ? lock_installs(invocation.context.host, *disk) : nullptr;
    Installation installation = prepare_install(invocation.context, input);

    const bool is_json = invocation.format == Format::Json;
    const Stream stream = is_json ? Stream::Errors : Stream::Output;
    const InstallConsole console{[stream](std::string_view text) { static_cast<void>(write_stream(stream, text)); },
                                 confirm, fetch_options_of(invocation)};
    Style style = invocation.terminal_style;
    style.colour = style.colour && !is_json;
    if (!is_dry) {
        console.print(installation_text(installation, style));
    }
    if (!is_dry && !may_run) {
        throw InputError("there is no terminal to ask on, so nothing was changed; to agree, add --yes");
    }

    const InstallOutcome outcome = attempt(invocation, *disk, installation, input, console);
    if (is_json || invocation.writes_file()) {
        console.print(outcome_text(installation, outcome, style));
    }
    invocation.emit(is_json ? outcome_json(installation, outcome)
                            : (is_dry ? installation_text(installation, invocation.style) : "") +
                                  outcome_text(installation, outcome, invocation.style));
    if (outcome.status == InstallEnd::Waiting) {
        return Exit::Undecided;
    }
    return outcome.status == InstallEnd::Ok || outcome.status == InstallEnd::DryRun ? Exit::Ok : Exit::Failed;
}

} // namespace

Subcommand install_command() {
    std::vector<Option> options = plan_options();
    for (Option& option : options) {
        if (option.name == "--from" || option.name == "--os") {
            option.help = "refused here: install works on this machine only";
        }
    }
    options.insert(
        options.end(),
        {{.name = "--dir", .value = "DIR", .help = "keep downloads here, and use those that download put here"},
         {.name = "--dry-run", .help = "show the steps and change nothing"},
         {.name = "--yes", .help = "agree to the plan and to NVIDIA's licence", .alias = "-y"},
         {.name = "--allow-removal", .help = "agree to the steps that remove software"},
         {.name = "--stop-desktop", .help = "agree to the step that stops the desktop"},
         {.name = "--stop-containers", .help = "agree to the restart of Docker, which stops running containers"},
         {.name = "--continue", .help = "go on past the restart or manual step that the install waits for"},
         {.name = "--restart", .help = "give up an unfinished install and plan afresh"},
         {.name = "--skip-checks", .help = "start although the disk seems too full"}});
    return {.name = "install",
            .summary = "carry a plan out on this machine, then verify it",
            .options = std::move(options),
            .examples = "cudacheck install --framework pytorch\n"
                        "cudacheck install --toolkit --cudnn --prefix ~/cuda --yes",
            .run = run_install};
}

} // namespace cudacheck::cli
