#pragma once

#include "cudacheck/app/fix.hpp"
#include "cudacheck/report/style.hpp"

#include <string>

namespace cudacheck {

/// A finding with every command of its fix, before they run.
std::string proposal_text(const Finding& finding, const System& system, const Style& style);
/// What was mended, what is left, and what to do next.
std::string fix_text(const FixOutcome& outcome, const Style& style);
std::string fix_json(const FixOutcome& outcome);

} // namespace cudacheck
