#pragma once

#include "cudacheck/app/journal.hpp"
#include "cudacheck/host/host.hpp"
#include "cudacheck/host/writable_host.hpp"

// What a step did to dpkg's packages, dependencies included, from the list of them before and after it.
namespace cudacheck::dpkg_changes {

/// Stores the list in the journal's folder, for the step of this number.
Result<Done> before_step(const Host& host, WritableHost& disk, const Journal& journal, std::size_t number);
/// Fills the step's `added_packages` and `replaced_packages`.
void after_step(const Host& host, Journal& journal, std::size_t number);

} // namespace cudacheck::dpkg_changes
