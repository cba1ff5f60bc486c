#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"

namespace cudacheck::cli {
namespace {

Exit run_doctor(const Invocation& invocation) {
    const Needs needs = needs_of(invocation);
    const std::vector<FindingId> ignored = ignored_of(invocation);
    Machine machine = load_machine(invocation.context, source_of(invocation)).machine;
    return report_diagnosis(diagnose(invocation.context, std::move(machine), needs, ignored), invocation,
                            invocation.arguments.has("--strict"));
}

} // namespace

Subcommand doctor_command() {
    return {.name = "doctor",
            .summary = "say what is on this machine, what is wrong, and how to fix it",
            .options = {framework_option(),
                        {.name = "--toolkit", .help = "you need nvcc"},
                        python_option(),
                        quick_option(),
                        from_option(),
                        strict_option(),
                        ignore_option()},
            .formats = diagnosis_formats(),
            .examples = "cudacheck doctor\ncudacheck doctor --framework pytorch --python .venv",
            .run = run_doctor};
}

} // namespace cudacheck::cli
