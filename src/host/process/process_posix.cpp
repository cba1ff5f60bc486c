#include "cudacheck/host/process/process.hpp"
#include "host/process/launch_posix.hpp"
#include "host/process/process_groups_posix.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cudacheck {
namespace {

using Clock = std::chrono::steady_clock;
using ProcessEnding = ProcessResult::Ending;
using posix::Descriptor;
using posix::Pipe;

struct ChildPipes {
    /// An empty pipe rather than /dev/null, which a bare chroot lacks.
    Pipe input;
    Pipe out;
    Pipe err;
    /// Carries `errno` when the program cannot be started.
    Pipe failure;
    Pipe lifeline;
};

/// It does not wait for the program to start, as `posix_spawn` does for ever when the file is on a dead mount.
pid_t spawn(const Command& command, const ChildPipes& pipes) {
    std::vector<std::string> arguments = command.arguments;
    std::vector<std::string> environment = posix::environment_for(command);
    const std::vector<char*> argument_pointers = posix::pointers_to(arguments);
    const std::vector<char*> environment_pointers = posix::pointers_to(environment);
    const pid_t child = ::fork();
    if (child != 0) {
        return child;
    }
    posix::lead_new_group(pipes.lifeline);
    std::signal(SIGPIPE, SIG_DFL);
    ::dup2(pipes.input.reader.get(), STDIN_FILENO);
    ::dup2(pipes.out.writer.get(), STDOUT_FILENO);
    ::dup2(pipes.err.writer.get(), STDERR_FILENO);
    // A child that hangs in exec must not keep the other children's lifeline pipes open.
    posix::close_all_but(pipes.failure.writer.get(), STDERR_FILENO + 1);
    ::execve(argument_pointers[0], argument_pointers.data(), environment_pointers.data());
    const char reason = static_cast<char>(errno);
    posix::write_all(pipes.failure.writer.get(), {&reason, 1});
    ::_exit(EXIT_FAILURE);
}

ProcessResult not_started(const std::string& program) {
    return {.ending = ProcessEnding::NotStarted, .err = posix::last_error(program).message};
}

/// Leaves the child a zombie, which keeps its group's number from being reused before the group is ended.
bool has_exited(pid_t child, ProcessResult& result) {
    siginfo_t info{};
    if (::waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) {
        return false;
    }
    result.ending = info.si_code == CLD_EXITED ? ProcessEnding::Exited : ProcessEnding::Crashed;
    result.code = info.si_status;
    return true;
}

/// Reads what arrives within `wait`. False when nothing did. A stream that has ended is dropped.
bool read_some(std::array<pollfd, 2>& streams, std::chrono::microseconds wait, ProcessResult& result) {
    const timespec timeout{0, static_cast<long>(std::chrono::nanoseconds(wait).count())};
    if (::ppoll(streams.data(), streams.size(), &timeout, nullptr) <= 0) {
        return false;
    }
    std::array<char, 32768> buffer;
    for (pollfd& stream : streams) {
        const ssize_t count = stream.revents == 0 ? -1 : ::read(stream.fd, buffer.data(), buffer.size());
        if (count > 0) {
            (&stream == streams.data() ? result.out : result.err)
                .append(buffer.data(), static_cast<std::size_t>(count));
        } else if (count == 0) {
            stream.fd = -1;
        }
    }
    return true;
}

/// The child's exit ends the wait, not the pipes': a daemon that it started may hold them for ever.
ProcessResult collect(pid_t child, const Command& command, std::array<pollfd, 2> streams) {
    using namespace std::chrono_literals;
    const auto deadline = Clock::now() + std::chrono::duration<double>(command.timeout_seconds);
    ProcessResult result;
    bool exited = false;
    while (true) {
        const bool closed = streams[0].fd < 0 && streams[1].fd < 0;
        const bool heard = read_some(streams, exited ? 0us : closed ? 200us : 20'000us, result);
        if (result.out.size() + result.err.size() > command.output_limit) {
            result.ending = ProcessEnding::TooMuchOutput;
            return result;
        }
        if ((exited && !heard) || (!command.end_marker.empty() && result.out.ends_with(command.end_marker))) {
            return result;
        }
        exited = exited || has_exited(child, result);
        if (!exited && Clock::now() > deadline) {
            result.ending = ProcessEnding::TimedOut;
            return result;
        }
    }
}

} // namespace

ProcessResult run_process(const Command& command) {
    ChildPipes pipes;
    if (command.arguments.empty() || !pipes.input.writer || !pipes.out.writer || !pipes.err.writer ||
        !pipes.failure.writer || !pipes.lifeline.writer) {
        return {.ending = ProcessEnding::NotStarted, .err = "no program, or no free file descriptor"};
    }
    const pid_t child = spawn(command, pipes);
    if (child < 0) {
        return not_started(command.arguments[0]);
    }
    const posix::ProcessGroup group(child);
    for (Pipe* pipe : {&pipes.input, &pipes.out, &pipes.err, &pipes.failure}) {
        pipe->writer = Descriptor();
    }
    ProcessResult result =
        collect(child, command, {{{pipes.out.reader.get(), POLLIN, 0}, {pipes.err.reader.get(), POLLIN, 0}}});
    ::fcntl(pipes.failure.reader.get(), F_SETFL, O_NONBLOCK);
    if (unsigned char reason = 0; ::read(pipes.failure.reader.get(), &reason, 1) == 1) {
        errno = reason;
        return not_started(command.arguments[0]);
    }
    return result;
}

} // namespace cudacheck
