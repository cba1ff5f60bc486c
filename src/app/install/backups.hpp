#pragma once

#include "cudacheck/app/journal.hpp"
#include "cudacheck/host/host.hpp"
#include "cudacheck/host/writable_host.hpp"

namespace cudacheck {

/// Records in the journal what each run of a step does to the files that it edits.
class Backups {
public:
    Backups(const Host& host, WritableHost& disk, const System& system, Journal& journal)
        : host_(host), disk_(disk), system_(system), journal_(journal) {}

    /// Copies them into the journal's folder.
    Result<Done> before_step(std::size_t number);
    /// Notes what they have become, and forgets those that are unchanged.
    void after_step();

private:
    /// For a file that only root can read. Gives the output, or nothing if the command fails.
    std::optional<std::string> run(const std::string& command) const;
    /// False if the file is as it was.
    bool note_change(shell::FileEdit& edit) const;

    const Host& host_;
    WritableHost& disk_;
    const System& system_;
    Journal& journal_;
    /// The first of the journal's backups that belongs to the running step.
    std::size_t first_ = 0;
};

} // namespace cudacheck
