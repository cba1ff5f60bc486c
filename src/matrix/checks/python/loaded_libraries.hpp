#pragma once

#include "cudacheck/matrix/checks/checks.hpp"
#include "cudacheck/tables/libraries.hpp"

#include <initializer_list>
#include <string>
#include <vector>

// The checks that rest on the loader model. They run after those that go by package lists and tables, and correct
// their findings or add evidence to them, so that one fault is told once.
namespace cudacheck::loaded {

/// One framework with the files that it will get.
struct Subject {
    const Situation& situation;
    const InstalledFramework& installed;
    const std::vector<LoadedLibrary>& libraries;

    /// False for a library that the tables do not know.
    bool has_role(const LoadedLibrary& library, NvidiaLibrary::Role role) const;
    bool is_in_environment(const std::string& path) const;
    /// The installed wheel that should hold it.
    const Package* wheel_of(const LoadedLibrary& library) const;
    /// A finding about this framework with one of these ids.
    Finding* told(Findings& findings, std::initializer_list<FindingId> ids) const;
    void withdraw(Findings& findings, std::initializer_list<FindingId> ids) const;
    /// The finding on a wheel of this library whose files another one overwrote or removed.
    Finding* told_of_wheel(Findings& findings, const LoadedLibrary& library) const;
};

void check_missing(const Subject& subject, Findings& findings);
void check_winners(const Subject& subject, Findings& findings);
void check_extensions(const Situation& situation, Findings& findings);

} // namespace cudacheck::loaded

namespace cudacheck {

void check_loading(const Situation& situation, Findings& findings);

} // namespace cudacheck
