#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/model/machine.hpp"

namespace cudacheck {

/// A file system that did not answer counts as a failed probe, whoever asked it.
inline void note_unanswered_files(const Host& host, Machine& machine) {
    if (const std::vector<std::string> paths = host.unanswered(); !paths.empty()) {
        machine.failed_probes.push_back({"file system", paths.front() + " did not answer in time"});
    }
}

} // namespace cudacheck
