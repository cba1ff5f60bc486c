#pragma once

#include "cudacheck/app/undo.hpp"
#include "cudacheck/report/style.hpp"

#include <optional>
#include <string>

namespace cudacheck {

/// What will be taken back, and what cannot be.
std::string undo_text(const LastRun& run, const Style& style);
std::string undo_outcome_text(const InstallOutcome& outcome, const Style& style);
std::string undo_json(const std::optional<LastRun>& run, const InstallOutcome& outcome);

} // namespace cudacheck
