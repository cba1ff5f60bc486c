#include "host/process/front_process_posix.hpp"

#include "cudacheck/host/terminal.hpp"
#include "host/process/launch_posix.hpp"

#include <cerrno>
#include <csignal>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// A thread that is stuck in a file system keeps its process from being waited for, and its pipes from closing, even
// after SIGKILL. So the process that the caller waits for touches no file: it only passes the exit status on.
namespace cudacheck {
namespace {

constexpr int front_died_signal = SIGUSR1;
constexpr int signalled_status = 128;

int status_writer = -1;

void end_without_front(int signal) { end_program(signalled_status + signal); }

[[noreturn]] void pass_status_on(pid_t worker, int reader) {
    unsigned char status = 0;
    ssize_t count = 0;
    while ((count = ::read(reader, &status, 1)) < 0 && errno == EINTR) {
    }
    // The pipe closes once all of the worker's threads are gone. A worker that stays is left to init.
    constexpr int exit_wait_ms = 500;
    if (pollfd closed{reader, POLLIN, 0}; count == 1 && ::poll(&closed, 1, exit_wait_ms) <= 0) {
        ::_exit(status);
    }
    int ending = 0;
    while (::waitpid(worker, &ending, 0) < 0 && errno == EINTR) {
    }
    if (count != 1 && WIFSIGNALED(ending)) {
        std::signal(WTERMSIG(ending), SIG_DFL);
        std::raise(WTERMSIG(ending));
        ::_exit(signalled_status + WTERMSIG(ending));
    }
    ::_exit(count == 1 ? status : WEXITSTATUS(ending));
}

} // namespace

void continue_behind_front_process() {
    posix::Pipe status;
    const pid_t front = ::getpid();
    const pid_t worker = status.writer ? ::fork() : -1;
    if (worker < 0) {
        return;
    }
    if (worker > 0) {
        status.writer = posix::Descriptor();
        pass_status_on(worker, status.reader.get());
    }
    status_writer = status.writer.release();
    std::signal(front_died_signal, end_without_front);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, front_died_signal);
    ::sigprocmask(SIG_UNBLOCK, &signals, nullptr);
    ::prctl(PR_SET_PDEATHSIG, front_died_signal);
    if (::getppid() != front) {
        end_without_front(front_died_signal);
    }
}

void posix::release_front_process(int status) {
    if (status_writer >= 0) {
        const char byte = static_cast<char>(status);
        write_all(status_writer, {&byte, 1});
        close_all_but(status_writer, STDIN_FILENO);
    }
}

} // namespace cudacheck
