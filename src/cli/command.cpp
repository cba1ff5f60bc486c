#include "command.hpp"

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
    const std::string output = arguments.value("--output");
    const Host& host = bench.host;
    if (!writes_file()) {
        return;
    }
    std::vector<std::string> inputs{"-", host.identity().executable};
    for (const auto& [name, values] : arguments.given) {
        for (const std::string& value : name == "--output" ? std::vector<std::string>() : values) {
            inputs.push_back(value);
            // A command reads what is in a folder that it is given, unless that is a place to write to.
            if (name != "--dir" && name != "--prefix" && name != "--python") {
                append(inputs, host.children(value));
            }
        }
    }
    const auto disk = make_native_writable_host();
    const bool is_project_file = file_name(output) == "cudacheck.json" && host.exists(output);
    if (is_project_file ||
        any_of(inputs, [&](const std::string& input) { return disk->is_same_file(input, output); })) {
        throw InputError(
            fmt::format("{} is one of cudacheck's inputs, and is not overwritten; give -o another file", output));
    }
}

void Invocation::emit(std::string_view report) const {
    check_output();
    const Result<Done> written = writes_file() ? make_native_writable_host()->write(arguments.value("--output"), report)
                                               : write_stream(Stream::Output, report);
    if (!written) {
        throw InputError("cannot write " + written.error().message);
    }
}

} // namespace cudacheck::cli
