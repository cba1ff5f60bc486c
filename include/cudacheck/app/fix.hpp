#pragma once

#include "cudacheck/app/doctor.hpp"
#include "cudacheck/app/install.hpp"

#include <functional>
#include <string>
#include <vector>

namespace cudacheck {

struct FixInput {
    MachineSource source;
    Needs needs;
    std::vector<FindingId> ignored;
    /// Empty for all that should be mended.
    std::vector<FindingId> only;
    /// A warning is worth a new driver or toolkit too.
    bool strict = false;
    InstallOptions options;
    // As in `InstallInput`.
    std::string folder;
    bool restart = false;
    bool go_on = false;
    bool skip_checks = false;
};

/// A finding that `fix` took on, in this run or in the one that it goes on with.
struct FixAttempt {
    enum class End { Mended, Outlived, Failed, Declined, Unfinished };

    Fault fault;
    std::string summary;
    shell::ScriptSteps steps;
    End end = End::Unfinished;
};
constexpr auto spellings(FixAttempt::End /*tag*/) {
    return spelled("mended", "outlived", "failed", "declined", "unfinished");
}

struct FixConsole : InstallConsole {
    /// Shows a finding, with the steps that are about to run as its fix.
    std::function<void(const Finding&, const System&)> show;
    /// Whether the steps from `done` on may run. An error says which option would have answered.
    std::function<Result<bool>(const shell::ScriptSteps&, std::size_t done)> agree;
};

struct FixOutcome : InstallOutcome {
    /// The last one. Each finding that is left for a person has the steps that are left as its fix.
    Diagnosis diagnosis;
    std::vector<FixAttempt> attempts;
    /// The changes of variables that the calling shell must make itself.
    Steps for_this_shell;
    /// It stopped between steps, so `diagnosis` is from before them.
    bool is_half_way = false;
    /// The folder that holds what was downloaded. Empty if nothing was.
    std::string downloads;
    bool can_be_undone = false;
    /// A question had no option and no terminal to answer it.
    bool lacks_answer = false;
};

/// Whether `fix`, called with no id, would take any step.
bool fix_would_act(const Diagnosis& diagnosis);

/// What `fix` would take on, each finding with its steps. Changes nothing.
FixOutcome preview_fix(const Context& context, const FixInput& input);

/// Mends one cause after another. The caller holds the lock.
FixOutcome fix_machine(const Context& context, WritableHost& disk, const FixInput& input, const FixConsole& console);

} // namespace cudacheck
