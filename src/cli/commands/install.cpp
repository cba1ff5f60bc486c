#include "cli/consent.hpp"
#include "cli/plan_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/report/installation.hpp"

namespace cudacheck::cli {
namespace {

bool has_consent(const Installation& installation, const Arguments& arguments) {
    const Journal& journal = installation.journal;
    const Result<bool> answer =
        installation.only_verifies() ? true : ask_consents(journal.steps, journal.finished, arguments);
    if (!answer) {
        throw InputError(answer.error().message + ". Nothing was changed");
    }
    return *answer;
}

InstallOutcome attempt(const Invocation& invocation, WritableHost& disk, Installation& installation,
                       const InstallInput& input, const InstallConsole& console) {
    if (installation.journal.steps.empty()) {
        return {InstallEnd::Impossible};
    }
    const std::string obstacle = install_obstacle(invocation.context.host, disk, installation, input.skip_checks);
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
    const InstallConsole console = console_of(invocation);
    const Style style = console_style(invocation);
    if (!is_dry) {
        console.print(installation_text(installation, style));
    }
    if (!is_dry && !may_run) {
        refuse_without_terminal();
    }

    const InstallOutcome outcome = attempt(invocation, *disk, installation, input, console);
    if (is_json || invocation.writes_file()) {
        console.print(outcome_text(installation, outcome, style));
    }
    invocation.emit(is_json ? outcome_json(installation, outcome)
                            : (is_dry ? installation_text(installation, invocation.style) : "") +
                                  outcome_text(installation, outcome, invocation.style));
    return exit_for(outcome.status);
}

} // namespace

Subcommand install_command() {
    std::vector<Option> options = plan_options();
    for (Option& option : options) {
        if (option.name == "--from" || option.name == "--os") {
            option.help = "refused here: install works on this machine only";
        }
    }
    options.push_back({.name = "--dry-run", .help = "show the steps and change nothing"});
    append(options, run_options());
    return {.name = "install",
            .summary = "carry a plan out on this machine, then verify it",
            .options = std::move(options),
            .examples = "cudacheck install --framework pytorch\n"
                        "cudacheck install --toolkit --cudnn --prefix ~/cuda --yes",
            .run = run_install};
}

} // namespace cudacheck::cli
