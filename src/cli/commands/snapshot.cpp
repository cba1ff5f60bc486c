#include "cudacheck/app/snapshot.hpp"

#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/host/terminal.hpp"

namespace cudacheck::cli {
namespace {

Exit run_snapshot(const Invocation& invocation) {
    const Json snapshot =
        take_snapshot(invocation.context, detect_options_of(invocation), invocation.arguments.has("--host-name"));
    const bool for_people = invocation.writes_file() || terminal_info(Stream::Output).is_terminal;
    invocation.emit(dump(snapshot, for_people ? std::optional(2) : std::nullopt) + "\n");
    return Exit::Ok;
}

} // namespace

Subcommand snapshot_command() {
    return {.name = "snapshot",
            .summary = "write what is on this machine as JSON that is safe to share",
            .options = {python_option(), quick_option(), {.name = "--host-name", .help = "include the host's name"}},
            .examples = "cudacheck snapshot -o snapshot.json\n"
                        "srun --gpus=1 cudacheck snapshot > node.json && cudacheck plan --from node.json",
            .run = run_snapshot};
}

} // namespace cudacheck::cli
