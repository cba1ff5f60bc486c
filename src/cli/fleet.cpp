#include "cudacheck/report/fleet.hpp"

#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/report/diagnosis.hpp"

namespace cudacheck::cli {
namespace {

Exit run_fleet(const Invocation& invocation) {
    const Fleet fleet =
        survey_fleet(invocation.context, invocation.arguments.values("snapshots"), requirements_of(invocation));
    invocation.emit(invocation.format == Format::Json ? fleet_json(fleet) : fleet_text(fleet, invocation.style));
    return exit_for(fleet.status, invocation.arguments.has("--strict"));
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
                        strict_option()},
            .examples = "cudacheck fleet snapshots/ --require gpus:8\ncudacheck fleet before.json after.json\n"
                        "srun --label -N 16 --gpus-per-node=8 cudacheck snapshot --host-name | cudacheck fleet -",
            .run = run_fleet};
}

} // namespace cudacheck::cli
