#pragma once

#include "cudacheck/shell/script.hpp"

#include <string>
#include <string_view>
#include <vector>

// What the scripts for both systems say and check.
namespace cudacheck::shell {

/// `text` as comment lines, whatever characters it holds.
std::string comment(std::string_view text);

/// Comments that say what the plan is for, and why it chose as it did.
std::string preamble(const Script& script);

/// Names the steps that need a package repository, if any do.
std::string repository_comment(const Script& script);

/// Differs between scripts whose steps differ, so that one never resumes from another's progress.
std::string fingerprint(const Script& script);

/// The downloads that are known to take a MiB or more.
std::vector<Download> sized_downloads(const Script& script);

/// It is left out on a machine that has no cudacheck.
bool is_verification(const ScriptStep& step);

/// What the steps' safeguards expect in their variable. Empty when none needs it.
std::string safeguard_program(const Script& script);

} // namespace cudacheck::shell
