#pragma once

#include "cudacheck/app/doctor.hpp"

namespace cudacheck {

/// The same verdicts with only what a snapshot would show, and with the fixes that a snapshot would give.
Diagnosis public_diagnosis(const Context& context, Diagnosis diagnosis);

} // namespace cudacheck
