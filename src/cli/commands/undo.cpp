#include "cudacheck/report/undo.hpp"

#include "cli/consent.hpp"
#include "cli/subcommands.hpp"

namespace cudacheck::cli {
namespace {

Exit run_undo_command(const Invocation& invocation) {
    const bool is_dry = invocation.arguments.has("--dry-run");
    const bool yes = invocation.arguments.has("--yes");
    if (!is_dry && !yes && !can_ask()) {
        refuse_without_terminal();
    }
    const auto disk = make_native_writable_host();
    const auto lock = is_dry ? nullptr : lock_installs(invocation.context.host, *disk);
    const InstallConsole console = console_of(invocation);
    std::optional<LastRun> run = find_last_run(invocation.context, *disk);
    const bool is_json = invocation.format == Format::Json;
    const bool reports_steps = is_dry && !is_json;
    if (run && !reports_steps) {
        console.print(undo_text(*run, console_style(invocation)));
    }
    const InstallOutcome outcome = !run ? InstallOutcome{InstallEnd::Ok, "Nothing to undo."}
                                   : is_dry
                                       ? InstallOutcome{InstallEnd::DryRun, "This was a dry run: nothing was changed."}
                                   : yes || run->undo.steps.empty() || confirm("Take these back?")
                                       ? run_undo(invocation.context, *disk, *run, console)
                                       : InstallOutcome{InstallEnd::Refused, "Nothing was changed."};
    invocation.emit(is_json ? undo_json(run, outcome)
                            : (run && reports_steps ? undo_text(*run, invocation.style) : "") +
                                  undo_outcome_text(outcome, invocation.style));
    return exit_for(outcome.status);
}

} // namespace

Subcommand undo_command() {
    return {.name = "undo",
            .summary = "take back the last fix or install",
            .options = {{.name = "--dry-run", .help = "show what would be taken back and change nothing"},
                        {.name = "--yes", .help = "agree to taking it back", .alias = "-y"}},
            .examples = "cudacheck undo --dry-run\ncudacheck undo",
            .run = run_undo_command};
}

} // namespace cudacheck::cli
