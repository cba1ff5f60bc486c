#include "cudacheck/report/plan.hpp"

#include "cli/fleet_plan.hpp"
#include "cli/plan_options.hpp"
#include "cli/project_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/shell/script.hpp"

namespace cudacheck::cli {
namespace {

std::string render(const Plan& plan, const Invocation& invocation) {
    switch (invocation.format) {
    case Format::Json:
        return plan_json(plan);
    case Format::Sh:
        return shell::sh_script(shell::script_of(plan));
    case Format::Ps1:
        return shell::ps1_script(shell::script_of(plan));
    case Format::Dockerfile:
        return shell::dockerfile_script(plan, invocation.context.tables);
    default:
        return plan_text(plan, invocation.style);
    }
}

Exit run_plan(const Invocation& invocation) {
    const ProjectInput project = project_input_of(invocation);
    require_project_for_its_options(project, invocation.arguments);
    if (!project.path.empty()) {
        return run_project_plan(invocation, project);
    }
    if (invocation.format == Format::Diff) {
        throw InputError("--format diff goes only with --project");
    }
    PlanInput input = plan_input_of(invocation);
    if (invocation.format == Format::Dockerfile) {
        if (input.request.method.value_or(Method::Docker) != Method::Docker) {
            throw InputError("--format dockerfile goes only with --method docker");
        }
        input.request.method = Method::Docker;
    }
    if (names_fleet(invocation)) {
        return run_fleet_plan(invocation, input, render);
    }
    const Plan plan = make_plan(invocation.context, input);
    invocation.emit(render(plan, invocation));
    return plan.solution.selection ? Exit::Ok : Exit::Failed;
}

} // namespace

Subcommand plan_command() {
    std::vector<Option> options = plan_options();
    append(options, project_options());
    return {.name = "plan",
            .summary = "pick the driver, toolkit, cuDNN and framework versions, and give the steps",
            .options = options,
            .formats = {Format::Sh, Format::Ps1, Format::Dockerfile, Format::Diff},
            .examples = "cudacheck plan --framework pytorch\n"
                        "cudacheck plan --project .\n"
                        "cudacheck plan --from snapshots/ --framework pytorch\n"
                        "cudacheck plan --toolkit --cudnn --format sh -o install.sh\n"
                        "cudacheck plan --os windows11 --gpu \"RTX 4070\" --driver 560.94 --framework pytorch",
            .run = run_plan};
}

} // namespace cudacheck::cli
