#pragma once

#include "cudacheck/app/install.hpp"
#include "cudacheck/report/style.hpp"

#include <string>

namespace cudacheck {

/// What is about to be done: the plan, or what is left of an earlier one.
std::string installation_text(const Installation& installation, const Style& style);
/// How it ended, where its files are, and how to undo it.
std::string outcome_text(const Installation& installation, const InstallOutcome& outcome, const Style& style);
std::string outcome_json(const Installation& installation, const InstallOutcome& outcome);

} // namespace cudacheck
