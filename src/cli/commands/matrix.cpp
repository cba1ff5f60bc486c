#include "cudacheck/report/matrix.hpp"

#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/report/diagnosis.hpp"

namespace cudacheck::cli {
namespace {

Exit run_matrix(const Invocation& invocation) {
    const auto given = [&](std::string_view name) {
        return invocation.arguments.has(name) ? std::optional(invocation.arguments.value(name)) : std::nullopt;
    };
    const MatrixAnswer answer = ask_matrix(invocation.context, {.gpu = given("--gpu"),
                                                                .driver = given("--driver"),
                                                                .cuda = given("--cuda"),
                                                                .framework = given("--framework"),
                                                                .platform = given("--platform")});
    invocation.emit(invocation.format == Format::Json ? matrix_json(answer) : matrix_text(answer, invocation.style));
    return Exit::Ok;
}

} // namespace

Subcommand matrix_command() {
    return {.name = "matrix",
            .summary = "look up what a GPU, driver, CUDA toolkit or framework supports",
            .options = {{.name = "--gpu", .value = "GPU", .help = "a GPU, such as \"RTX 4090\", sm_89 or 8.9"},
                        {.name = "--driver", .value = "VERSION", .help = "a driver or its branch, such as 535"},
                        {.name = "--cuda", .value = "VERSION", .help = "a toolkit, such as 12.6"},
                        {.name = "--framework",
                         .value = "SPEC",
                         .help = "a framework, such as pytorch or pytorch==2.4",
                         .suggestions = framework_option().suggestions},
                        {.name = "--platform",
                         .value = "PLATFORM",
                         .help = join_prose(platform_names(), "or") + "; this machine's by default",
                         .suggestions = platform_names()}},
            .examples = "cudacheck matrix --gpu \"GTX 1080 Ti\"\ncudacheck matrix --framework pytorch==2.4",
            .run = run_matrix};
}

} // namespace cudacheck::cli
