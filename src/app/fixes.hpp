#pragma once

#include "cudacheck/app/context.hpp"
#include "cudacheck/matrix/checks/checks.hpp"

namespace cudacheck {

/// Turns each finding's remedies into steps. A fix takes the installations of the fixes before it as done.
void add_fixes(const Context& context, const Machine& machine, Findings& findings);
/// Replaces the fixes by those for a described target, whose driver no command on this machine changes.
void aim_fixes_at_target(const Context& context, const Machine& machine, Findings& findings);

} // namespace cudacheck
