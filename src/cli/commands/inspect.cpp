#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/report/inspection.hpp"

namespace cudacheck::cli {
namespace {

Exit run_inspect(const Invocation& invocation) {
    const Inspection inspection =
        inspect(invocation.context, invocation.arguments.values("path"), source_of(invocation));
    invocation.emit(invocation.format == Format::Json ? inspection_json(inspection)
                                                      : inspection_text(inspection, invocation.style));
    return exit_for(inspection.status);
}

} // namespace

Subcommand inspect_command() {
    return {.name = "inspect",
            .summary = "list the GPU code in programs and libraries, and say where it runs",
            .options = {{.name = "path",
                         .value = "PATH",
                         .help = "a program, library, fatbin or cubin, or a folder of them",
                         .repeats = true,
                         .required = true},
                        gpu_option(),
                        driver_option()},
            .examples = "cudacheck inspect ./train\ncudacheck inspect .venv --gpu \"RTX 5090\" --driver 570",
            .run = run_inspect};
}

} // namespace cudacheck::cli
