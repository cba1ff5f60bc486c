#pragma once

#include "cudacheck/app/install.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cudacheck {

/// How to take back what a journal's steps did.
struct Undo {
    struct Step {
        /// That of the step which it takes back.
        std::string title;
        shell::Lines commands;
        /// The files that it restores.
        std::vector<shell::FileEdit> edits;
        /// The interpreter whose packages it brings back.
        std::string python;
        /// The system's packages that it removes.
        Words packages;
    };

    /// The last step first.
    std::vector<Step> steps;
    /// What they do not take back.
    std::vector<std::string> left;

    shell::Lines commands() const;
};

Undo undo_of(const Journal& journal, const System& system);

/// The last `fix` or `install` that changed anything.
struct LastRun {
    std::string journal_path;
    Journal journal;
    /// Without the steps that can no longer be taken back.
    Undo undo;
    /// Whole sentences on those, and on files that have been edited since.
    std::vector<std::string> blocked;
};

/// Empty if there is none, or it has been undone. Changes nothing. Throws an `InputError` for a damaged journal.
std::optional<LastRun> find_last_run(const Context& context, WritableHost& disk);

/// The caller holds the lock and has the consent.
InstallOutcome run_undo(const Context& context, WritableHost& disk, LastRun& run, const InstallConsole& console);

} // namespace cudacheck
