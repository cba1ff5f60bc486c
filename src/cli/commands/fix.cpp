#include "cudacheck/report/fix.hpp"

#include "cli/consent.hpp"
#include "cli/plan_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/core/lists.hpp"

namespace cudacheck::cli {
namespace {

FixInput fix_input_of(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    if (arguments.has("--from")) {
        throw InputError("--from describes another machine, and fix works on this one only; doctor gives its commands");
    }
    FixInput input{.source = source_of(invocation),
                   .needs = needs_with_packages_of(invocation),
                   .ignored = ignored_of(invocation),
                   .strict = arguments.has("--strict"),
                   .options = install_options_of(invocation),
                   .folder = arguments.value("--dir"),
                   .restart = arguments.has("--restart"),
                   .go_on = arguments.has("--continue"),
                   .skip_checks = arguments.has("--skip-checks")};
    for (const std::string& name : arguments.values("id")) {
        input.only.push_back(require_name<FindingId>("finding", name));
    }
    return input;
}

FixOutcome mend(const Invocation& invocation, const FixInput& input) {
    if (!invocation.arguments.has("--yes") && !can_ask()) {
        refuse_without_terminal();
    }
    const auto disk = make_native_writable_host();
    const auto lock = lock_installs(invocation.context.host, *disk);
    FixConsole console{console_of(invocation)};
    console.show = [&](const Finding& finding, const System& system) {
        console.print(proposal_text(finding, system, console_style(invocation)));
    };
    console.agree = [&](const shell::ScriptSteps& steps, std::size_t done) {
        return ask_consents(steps, done, invocation.arguments);
    };
    return fix_machine(invocation.context, *disk, input, console);
}

Exit run_fix(const Invocation& invocation) {
    const FixInput input = fix_input_of(invocation);
    const FixOutcome outcome =
        invocation.arguments.has("--dry-run") ? preview_fix(invocation.context, input) : mend(invocation, input);
    const bool is_json = invocation.format == Format::Json;
    if (is_json || invocation.writes_file()) {
        console_of(invocation).print(fix_text(outcome, console_style(invocation)));
    }
    invocation.emit(is_json ? fix_json(outcome) : fix_text(outcome, invocation.style));
    return outcome.lacks_answer ? Exit::BadCall : exit_for(outcome.status);
}

} // namespace

Subcommand fix_command() {
    Option from = from_option();
    from.help = "refused here: fix works on this machine only";
    std::vector<Option> options{
        {.name = "id",
         .value = "ID",
         .help = "mend only these findings, whatever their severity",
         .repeats = true,
         .suggestions = names_of<FindingId>()},
        framework_or_package_option(),
        {.name = "--toolkit", .help = "you need nvcc"},
        python_option(),
        program_option(),
        quick_option(),
        from,
        {.name = "--strict", .help = "mend a warning even if that takes another driver, toolkit, compiler or cuDNN"},
        ignore_option(),
        {.name = "--dry-run", .help = "show the steps and change nothing"}};
    append(options, run_options());
    append(options, host_options());
    return {.name = "fix",
            .summary = "mend what doctor finds, one cause after another",
            .options = std::move(options),
            .examples = "cudacheck fix\ncudacheck fix framework-cpu-build --python .venv --yes --allow-removal",
            .run = run_fix};
}

} // namespace cudacheck::cli
