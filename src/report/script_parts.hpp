#pragma once

#include "cudacheck/app/demands.hpp"

#include <string>
#include <string_view>
#include <vector>

// What the scripts for both systems say and check.
namespace cudacheck::script {

/// `text` as comment lines, whatever characters it holds.
std::string comment(std::string_view text);
/// Comments that say what the plan is for, and why it chose as it did.
std::string preamble(const Plan& plan);
/// Their numbers, counted from 1.
std::vector<std::size_t> steps_needing_repository(const Plan& plan);
/// Names the steps that need a package repository, if any do.
std::string repository_comment(const Plan& plan);
/// Differs between plans whose steps differ, so that one never resumes from another's progress.
std::string fingerprint(const Plan& plan);

/// The downloads that are known to take a MiB or more.
std::vector<Download> sized_downloads(const Plan& plan);

/// The check at the end, which is left out on a machine that has no cudacheck.
bool is_closing_check(const Plan& plan, const Step& step);

/// What the steps' safeguards expect in their variable. Empty when none needs it.
std::string safeguard_program(const Plan& plan);

} // namespace cudacheck::script
