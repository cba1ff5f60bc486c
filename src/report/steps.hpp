#pragma once

#include "cudacheck/app/install.hpp"
#include "cudacheck/report/page.hpp"
#include "cudacheck/shell/lines.hpp"

// Steps as text for a person.
namespace cudacheck {

/// Ends the line with a step's title and what it needs, then gives its note and commands at `indent`.
void write_step(Page& page, const shell::ScriptStep& step, const System& system, int indent);

/// From the one after `done` on.
void write_numbered_steps(Page& page, const shell::ScriptSteps& steps, std::size_t done, const System& system);

/// For someone who will type a plan's steps: in which terminal, what they download, and what would run them instead.
void write_directions(Page& page, const Plan& plan);

/// How a run of steps ended, and where its log is.
void write_outcome(Page& page, const InstallOutcome& outcome, bool can_be_undone);

} // namespace cudacheck
