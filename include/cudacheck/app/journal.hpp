#pragma once

#include "cudacheck/core/date.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/model/finding.hpp"
#include "cudacheck/shell/file_edits.hpp"
#include "cudacheck/shell/lines.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// A file as it was before a step edited it.
struct Backup {
    /// Its `after` is empty when it is not known what the step left.
    shell::FileEdit edit;
    /// From 1. 0 when not known.
    std::size_t step = 0;
};

/// One finding that `fix` took on.
struct JournalAttempt {
    Fault fault;
    std::string summary;
    /// How many of the journal's steps come before its own.
    std::size_t first_step = 0;
    /// Its steps are all of the fix, so the finding should be gone after them.
    bool is_whole = true;
};

/// The progress of an install or a fix. It stores its steps' commands, because a new plan for a half-changed machine
/// would not know what had been removed.
struct Journal {
    /// The request and the machine, as text. An install resumes from this journal only if both are the same.
    std::string request;
    std::string machine;
    Date started;
    /// The folder of its log and backups.
    std::string folder;
    /// The last of an install is the verification.
    shell::ScriptSteps steps;
    /// How many steps were begun, and how many finished.
    std::size_t begun = 0;
    std::size_t finished = 0;
    /// The numbers, from 1, of finished steps that set variables in their shell.
    std::vector<std::size_t> set_variables;
    /// The last finished step asked for a restart, during this boot. The boot is empty when not known.
    bool awaits_reboot = false;
    std::string boot;
    std::vector<Backup> backups;
    /// Empty for an install.
    std::vector<JournalAttempt> attempts;
    bool is_undone = false;
    /// It was read from format 1, whose steps cannot put anything back.
    bool lacks_safeguards = false;

    bool is_fix() const { return !attempts.empty(); }
    /// How many steps come before those of the install, or of the last attempt.
    std::size_t first_current_step() const { return is_fix() ? attempts.back().first_step : 0; }
    /// One of those has begun that does more than download.
    bool has_begun_to_change() const;

    std::string text() const;
    /// A damaged one is an error. Throws an `InputError` for one of a newer format.
    static Result<Journal> parse(std::string_view text);
};

} // namespace cudacheck
