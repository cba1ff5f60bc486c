#pragma once

#include "host/process/launch_posix.hpp"

#include <atomic>
#include <sys/types.h>

namespace cudacheck::posix {

/// Ends a child's process group on leaving the scope, or when a signal ends this program first.
/// It never waits: a child that is stuck in the kernel is abandoned.
class ProcessGroup {
public:
    explicit ProcessGroup(pid_t leader);
    ProcessGroup(const ProcessGroup&) = delete;
    ProcessGroup& operator=(const ProcessGroup&) = delete;
    ~ProcessGroup();

private:
    pid_t leader_;
    std::atomic<pid_t>* slot_ = nullptr;
};

/// For a child just after `fork`: it becomes the leader of a new group, all of which the kernel kills when `lifeline`
/// closes. The parent keeps both ends, so that happens however the parent dies.
void lead_new_group(const Pipe& lifeline);

/// Children have groups of their own, so the terminal's Ctrl-C does not reach them without this.
void end_groups_on_signals();
void end_all_groups();

} // namespace cudacheck::posix
