#include "cli/all_environments.hpp"
#include "cli/project_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/app/fix.hpp"
#include "cudacheck/core/lists.hpp"

namespace cudacheck::cli {
namespace {

/// With the options that shaped this diagnosis.
Words fix_command_for(const Arguments& arguments) {
    Words words{"cudacheck", "fix"};
    for (const char* option : {"--framework", "--python", "--program", "--ignore", "--data-dir"}) {
        for (const std::string& value : arguments.values(option)) {
            append(words, {option, value});
        }
    }
    append(words, arguments.has("--toolkit") ? Words{"--toolkit"} : Words());
    return words;
}

Exit run_doctor(const Invocation& invocation) {
    const ProjectInput project = project_input_of(invocation);
    require_project_for_its_options(project, invocation.arguments);
    if (invocation.arguments.has("--all-envs")) {
        return run_all_environments(invocation);
    }
    require_one_python(invocation.arguments);
    const Needs needs = needs_with_packages_of(invocation);
    const std::vector<FindingId> ignored = ignored_of(invocation);
    const MachineSource source = source_of(invocation);
    Diagnosis diagnosis = project.path.empty() ? diagnose(invocation.context, source, needs, ignored)
                                               : diagnose_project(invocation.context, project, {source},
                                                                  {requirements_of(invocation), ignored});
    if (diagnosis.machine.source == Machine::Source::Live && !diagnosis.for_target && !diagnosis.project &&
        !invocation.arguments.has("--python-version") && fix_would_act(diagnosis)) {
        diagnosis.fix_command = fix_command_for(invocation.arguments);
    }
    return report_diagnosis(diagnosis, invocation, invocation.arguments.has("--strict"));
}

} // namespace

Subcommand doctor_command() {
    std::vector<Option> options{framework_or_package_option(),
                                {.name = "--toolkit", .help = "you need nvcc"},
                                repeated_python_option(),
                                all_environments_option(),
                                program_option()};
    append(options, project_options());
    append(options, target_options(false));
    append(options, {quick_option(), from_option(), strict_option(), ignore_option()});
    return {
        .name = "doctor",
        .summary = "say what is on this machine, what is wrong, and how to fix it",
        .options = options,
        .formats = diagnosis_formats(),
        .examples =
            "cudacheck doctor\ncudacheck doctor --framework pytorch --python .venv\ncudacheck doctor --program ollama\n"
            "cudacheck doctor --project requirements.txt",
        .run = run_doctor};
}

} // namespace cudacheck::cli
