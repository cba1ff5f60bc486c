#include "cudacheck/app/preflight.hpp"

#include "cli/project_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/core/lists.hpp"

namespace cudacheck::cli {
namespace {

Exit run_preflight(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    PreflightInput input{
        source_of(invocation), {requirements_of(invocation), ignored_of(invocation)}, arguments.has("--strict")};
    input.on_notice = tell_user;
    input.project = project_input_of(invocation);
    input.systems = arguments.values("--os");
    add_project_file(invocation.context, arguments.value("--config"), input);
    require_project_for_its_options(input.project, arguments);
    return report_diagnosis(preflight(invocation.context, input), invocation, input.strict);
}

} // namespace

Subcommand preflight_command() {
    std::vector<Option> options{require_option(),
                                framework_or_package_option(),
                                {.name = "--config",
                                 .value = "FILE",
                                 .help = "read requirements from this file, not the nearest cudacheck.json"},
                                python_option(),
                                from_option()};
    append(options, project_options());
    append(options, target_options(true));
    append(options, {quick_option(), strict_option(), ignore_option()});
    return {.name = "preflight",
            .summary = "pass or fail on stated requirements, for CI; with none, ask for one working GPU",
            .options = options,
            .formats = diagnosis_formats(),
            .examples = "cudacheck preflight --require gpus:2 --require gpu-memory:24GiB --framework pytorch:2.4\n"
                        "cudacheck preflight --require 'driver>=535' --format junit -o cudacheck.xml\n"
                        "cudacheck preflight --framework pytorch --gpu A100 --driver 535.183.01\n"
                        "cudacheck preflight --project . --os ubuntu24.04 --os windows11 --gpu T4 --gpu 'RTX 5090'",
            .run = run_preflight};
}

} // namespace cudacheck::cli
