#include "cli/command.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/login.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/host/writable_host.hpp"

#include <fmt/core.h>

namespace cudacheck::cli {

bool Arguments::has(std::string_view name) const { return given.contains(name); }

std::vector<std::string> Arguments::values(std::string_view name) const {
    const auto found = given.find(name);
    return found == given.end() ? std::vector<std::string>() : found->second;
}

std::string Arguments::value(std::string_view name) const {
    const std::vector<std::string> all = values(name);
    return all.empty() ? "" : all.back();
}

void tell_user(std::string_view message) {
    static_cast<void>(write_stream(Stream::Errors, "cudacheck: " + printable(without_logins(message)) + "\n"));
}

void Invocation::check_output() const {
    if (!writes_file()) {
        return;
    }
    const std::string output = arguments.value("--output");
    const Host& host = context.host;
    std::vector<std::string> inputs{"-", host.identity().executable};
    for (const std::string_view option : file_options) {
        for (const std::string& path : arguments.values(option)) {
            inputs.push_back(path);
            append(inputs, host.children(path));
        }
    }
    const auto disk = make_native_writable_host();
    const auto is_output = [&](const std::string& input) {
        return input == output || ((input == "-" || host.exists(input)) && disk->is_same_file(input, output));
    };
    // `preflight` reads the nearest project file without being told to.
    if (any_of(inputs, is_output) || (file_name(output) == "cudacheck.json" && host.exists(output))) {
        throw InputError(fmt::format("{} is also an input, and is not overwritten; give -o another file", output));
    }
}

void Invocation::emit(std::string_view report) const {
    const Result<Done> written = writes_file() ? make_native_writable_host()->write(arguments.value("--output"), report)
                                               : write_stream(Stream::Output, report);
    if (!written) {
        throw InputError("cannot write " + written.error().message);
    }
}

} // namespace cudacheck::cli
