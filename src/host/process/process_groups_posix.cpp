#include "host/process/process_groups_posix.hpp"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cudacheck::posix {
namespace {

// A fixed array of atomics, since a signal handler may take no lock.
std::array<std::atomic<pid_t>, 256> running_groups;

void end_with(int signal) {
    end_all_groups();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

} // namespace

ProcessGroup::ProcessGroup(pid_t leader) : leader_(leader) {
    // The child may not have got that far itself.
    ::setpgid(leader, leader);
    for (std::atomic<pid_t>& slot : running_groups) {
        if (pid_t unused = 0; slot.compare_exchange_strong(unused, leader)) {
            slot_ = &slot;
            break;
        }
    }
}

ProcessGroup::~ProcessGroup() {
    ::kill(-leader_, SIGKILL);
    if (slot_ != nullptr) {
        *slot_ = 0;
    }
    ::waitpid(leader_, nullptr, WNOHANG);
}

void lead_new_group(const Pipe& lifeline) {
    ::setpgid(0, 0);
    // Whichever end closes first signals the owner of the other.
    for (const int end : {lifeline.reader.get(), lifeline.writer.get()}) {
        ::fcntl(end, F_SETOWN, -::getpid());
        ::fcntl(end, F_SETSIG, SIGKILL);
        ::fcntl(end, F_SETFL, O_ASYNC);
    }
    // A parent with a thread stuck in the kernel closes nothing as it dies. This signal follows the thread that
    // forked, which outlives the child by waiting for it.
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void end_all_groups() {
    for (const std::atomic<pid_t>& slot : running_groups) {
        if (const pid_t leader = slot; leader != 0) {
            ::kill(-leader, SIGKILL);
        }
    }
}

void end_groups_on_signals() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
        // One that was ignored, as under nohup, stays so.
        if (std::signal(signal, end_with) == SIG_IGN) {
            std::signal(signal, SIG_IGN);
        }
    }
}

} // namespace cudacheck::posix
