#pragma once

#include "cudacheck/core/date.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/installer/installer.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// A file as it was before a step edited it.
struct Backup {
    /// Its `after` is empty when it is not known what the step left.
    FileEdit edit;
    /// From 1. 0 when not known.
    std::size_t step = 0;
};

/// How far an install is. It holds the steps themselves: a half-changed machine would be given other ones, which
/// know nothing of what was removed.
struct Journal {
    /// What was asked for, and of which machine. Only an install with the same two goes on from here.
    std::string request;
    std::string machine;
    Date started;
    /// The folder of its log and backups.
    std::string folder;
    /// The last is the verification.
    std::vector<Step> steps;
    /// How many steps were begun, and how many finished.
    std::size_t begun = 0;
    std::size_t finished = 0;
    /// The numbers, from 1, of finished steps that set variables in their shell.
    std::vector<std::size_t> set_variables;
    /// The last finished step asked for a restart, during this boot. The boot is empty when not known.
    bool awaits_reboot = false;
    std::string boot;
    std::vector<Backup> backups;
    /// It was read from format 1, whose steps cannot put anything back.
    bool lacks_safeguards = false;

    std::string text() const;
    /// A damaged one is an error. Throws an `InputError` for one of a newer format.
    static Result<Journal> parse(std::string_view text);
};

} // namespace cudacheck
