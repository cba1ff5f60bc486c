#include "cudacheck/report/fleet.hpp"

#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/app/preflight.hpp"
#include "cudacheck/report/diagnosis.hpp"

namespace cudacheck::cli {
namespace {

std::optional<Version> driver_of(const Invocation& invocation) {
    if (!invocation.arguments.has("--driver")) {
        return std::nullopt;
    }
    const Driver driver = describe_driver(invocation.arguments.value("--driver"), invocation.context.tables);
    if (!driver.version.is_present()) {
        throw InputError("--driver takes the version or the branch to change to, such as 580.95.05 or 580");
    }
    return *driver.version;
}

Exit run_fleet(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    PreflightInput input{.gate = {requirements_of(invocation), ignored_of(invocation)},
                         .strict = arguments.has("--strict")};
    if (arguments.has("--config")) {
        add_project_file(invocation.context, arguments.value("--config"), input);
    }
    if (!input.source.gpus.empty() || !input.source.driver.empty()) {
        tell_user("the file's target is not used: each snapshot has its own GPUs and driver (see --driver)");
    }
    const Fleet fleet =
        survey_fleet(invocation.context, arguments.values("snapshots"), input.gate, driver_of(invocation));
    invocation.emit(invocation.format == Format::Json ? fleet_json(fleet) : fleet_text(fleet, invocation.style));
    return exit_for(fleet.status, input.strict);
}

} // namespace

Subcommand fleet_command() {
    return {.name = "fleet",
            .summary = "group and check many machines from their snapshots, or compare two",
            .options = {{.name = "snapshots",
                         .value = "SNAPSHOT_OR_DIR",
                         .help = "files, folders, or - for standard input",
                         .repeats = true,
                         .required = true},
                        require_option(),
                        framework_option(),
                        {.name = "--config", .value = "FILE", .help = "read requirements from this cudacheck.json"},
                        {.name = "--driver",
                         .value = "VERSION",
                         .help = "show what a change to this driver or branch would break and mend"},
                        strict_option(),
                        ignore_option()},
            .examples = "cudacheck fleet snapshots/ --require gpus:8\ncudacheck fleet before.json after.json\n"
                        "cudacheck fleet snapshots/ --driver 580\n"
                        "srun --label -N 16 --gpus-per-node=8 cudacheck snapshot --host-name | cudacheck fleet -",
            .run = run_fleet};
}

} // namespace cudacheck::cli
