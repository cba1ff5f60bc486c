#pragma once

#include "cudacheck/app/context.hpp"
#include "cudacheck/installer/installer.hpp"
#include "cudacheck/matrix/checks/checks.hpp"

namespace cudacheck {

/// Turns each finding's remedies into steps. A fix takes the installations of the fixes before it as done.
void add_fixes(const Context& context, const Machine& machine, Findings& findings, const InstallOptions& options = {});
/// The steps for one finding on the machine as it is, whatever other fixes would do.
Steps fix_by_itself(const Context& context, const Machine& machine, const Finding& finding,
                    const InstallOptions& options);
/// Whether its fix changes versions, which may make a smaller fix needless or wrong.
bool replans(const Finding& finding);
/// Replaces the fixes by those for a described target, whose driver no command on this machine changes.
void aim_fixes_at_target(const Context& context, const Machine& machine, Findings& findings);

} // namespace cudacheck
