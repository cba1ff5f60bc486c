#include "cudacheck/cli/run.hpp"
#include "cudacheck/host/child/tasks.hpp"
#include "cudacheck/host/terminal.hpp"

int main(int count, char** values) {
    const std::vector<std::string> arguments = cudacheck::start_program(count, values);
    if (const auto status = cudacheck::run_child_task(arguments)) {
        cudacheck::end_program(*status);
    }
    cudacheck::cli::run(*cudacheck::make_native_host(), arguments);
}
