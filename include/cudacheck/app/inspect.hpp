#pragma once

#include "cudacheck/app/machine_source.hpp"
#include "cudacheck/detector/loader/inspect_files.hpp"
#include "cudacheck/matrix/rules/binary_verdict.hpp"

#include <string>
#include <vector>

namespace cudacheck {

struct Inspection {
    /// What the files are judged against: one GPU of each kind.
    std::vector<Gpu> gpus;
    std::vector<JudgedFile> files;
    std::vector<SkippedFile> skipped;
    std::vector<Finding> findings;
    /// The system that the findings' fixes are written for.
    System system;
    Status status = Status::Ok;
};

/// Judges files against the GPUs and driver that `source` names, or else this machine's. GPUs that are named belong
/// to another machine, whose driver is unknown unless it is named too.
Inspection inspect(const Context& context, const std::vector<std::string>& paths, const MachineSource& source);

} // namespace cudacheck
