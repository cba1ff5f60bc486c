#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/report/verification.hpp"

namespace cudacheck::cli {
namespace {

Exit run_verify(const Invocation& invocation) {
    VerifyOptions options{.needs = needs_of(invocation),
                          .detect = detect_options_of(invocation),
                          .keep = invocation.arguments.value("--keep"),
                          .allow_no_gpu = invocation.arguments.has("--allow-no-gpu"),
                          .timeout_seconds = invocation.timeout_seconds};
    if (terminal_info(Stream::Errors).is_terminal) {
        options.on_start = [](std::string_view stage) { tell_user("trying " + std::string(stage)); };
    }
    const Verification verification = verify(invocation.context, *make_native_writable_host(), options);
    invocation.emit(invocation.format == Format::Json ? verification_json(verification)
                                                      : verification_text(verification, invocation.style));
    return exit_for(verification.diagnosis.status);
}

} // namespace

Subcommand verify_command() {
    return {.name = "verify",
            .summary = "prove that it works: compute on the GPU through the driver, nvcc, cuDNN and each framework",
            .options = {framework_option(),
                        {.name = "--toolkit", .help = "fail if there is no nvcc"},
                        python_option(),
                        {.name = "--allow-no-gpu", .help = "on a machine with no GPU, skip what needs one"},
                        {.name = "--keep", .value = "DIR", .help = "leave the sample there as a CMake project"}},
            .examples = "cudacheck verify\ncudacheck verify --framework pytorch --keep first-kernel",
            .run = run_verify};
}

} // namespace cudacheck::cli
