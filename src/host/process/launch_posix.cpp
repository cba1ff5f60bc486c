#include "host/process/launch_posix.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/text.hpp"

#include <array>
#include <fcntl.h>
#include <unistd.h>

namespace cudacheck::posix {
namespace {

/// A program that was started with a stream closed would take the pipe for that stream.
Descriptor above_standard_streams(int number) {
    Descriptor given(number);
    return number > STDERR_FILENO ? std::move(given) : Descriptor(::fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

} // namespace

Pipe::Pipe() {
    if (std::array<int, 2> ends{}; ::pipe2(ends.data(), O_CLOEXEC) == 0) {
        reader = above_standard_streams(ends[0]);
        writer = above_standard_streams(ends[1]);
    }
}

std::vector<std::string> environment_for(const Command& command) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (!any_of(command.environment, [&](const auto& change) { return change.first == before(*entry, "="); })) {
            entries.emplace_back(*entry);
        }
    }
    for (const auto& [name, value] : command.environment) {
        if (value) {
            entries.push_back(name + "=" + *value);
        }
    }
    return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    for (std::string& text : strings) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace cudacheck::posix
