#pragma once

#include "cudacheck/app/fix.hpp"

// Which findings `fix` takes on, and which of their steps it runs itself.
namespace cudacheck::fix_choice {

/// The causes to mend, in the order of mending.
std::vector<const Finding*> causes_to_mend(const std::vector<Finding>& findings, const FixInput& input);

/// A fix, by who carries out which part.
struct Parts {
    /// Up to the first step that needs a person.
    Steps to_run;
    /// The changes of variables among and beside those, as the calling shell would have to make them.
    Steps for_this_shell;
    Steps for_a_person;
};

Parts parts_of(const Steps& fix, const System& system);

} // namespace cudacheck::fix_choice
