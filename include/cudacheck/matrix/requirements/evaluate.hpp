#pragma once

#include "cudacheck/matrix/requirements/requirements.hpp"

namespace cudacheck {

/// What all the requirements together say about how the machine will be used.
struct MachineUse {
    /// As in `Gate`.
    bool for_target = false;
    /// What is built will also be run, so the toolkit and cuDNN must suit the GPUs and the driver.
    bool runs_programs = false;
    /// `cudnn` means the copy that pip put in the Python environment, not the system's.
    bool pip_cudnn = false;
};

/// Compares a requirement with what the machine has, whether that works or not.
RequirementResult evaluate(const Requirement& requirement, const Machine& machine, const Tables& tables,
                           const MachineUse& use);

} // namespace cudacheck
