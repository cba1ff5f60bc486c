#pragma once

#include "cudacheck/model/action.hpp"

#include <string>
#include <vector>

// Steps as shell text.
namespace cudacheck::shell {

using Lines = std::vector<std::string>;

/// What a person types, in the user's own shell. A long command goes on over several lines.
Lines typed_lines(const Step& step, const System& system);

/// What runs around a step that replaces something, so that a failure or an interruption leaves the old thing working.
struct Safeguard {
    /// The variable in which the lines find `program`.
    static constexpr const char* program_variable = "CUDACHECK_SAFEGUARD";
    /// If this variable names a run, `program` keeps the old packages afterwards too, to undo that run.
    static constexpr const char* run_variable = "CUDACHECK_RUN";

    /// Keeps the old thing. If it fails, the step does not start.
    Lines before;
    /// Checks the new thing, and lets the old one go.
    Lines after;
    /// Run when the step or `after` fails. On Linux it goes on past a line that fails.
    Lines put_back;
    /// Source text for an interpreter that the lines start.
    std::string program;
    /// The interpreter whose packages `program` keeps.
    std::string python;

    bool empty() const { return before.empty() && put_back.empty(); }
};

/// A step as scripts and `install` run it and as a journal keeps it: lines for sh, or on Windows for PowerShell, that
/// ask no question and may be run again.
struct ScriptStep {
    /// Empty in a journal of format 1.
    std::optional<StepId> id;
    std::string title;
    std::string note;
    /// For showing it.
    Lines typed;
    /// What downloading needs.
    Lines before_fetch;
    std::vector<Download> downloads;
    /// These fetch the downloads where `install` does not.
    Lines fetch;
    Lines commands;
    Safeguard safeguard;
    /// The indexes and mirrors that it needs a login for, if the user gave one. The main one comes first.
    Words addresses;
    /// Files that it may make or change, which `install` copies in order to undo that.
    Words edits;
    /// These take the rest of it back, once `edits` are as they were.
    Lines undo;
    /// If one of these succeeds before the step, what `undo` would take away is not ours.
    Lines was_there;
    /// Where it `uses_dpkg`, once it has run: the packages that are new, and those that are gone or in another version.
    Words added_packages;
    Words replaced_packages;
    std::vector<Consent> consents;
    bool root = false;
    bool reboot = false;
    bool manual = false;
    bool needs_repository = false;
    bool prepares = false;
    bool uses_dpkg = false;

    /// `before_fetch`, `fetch` and `commands`.
    Lines all_commands() const;
};

using ScriptSteps = std::vector<ScriptStep>;

ScriptStep script_step(const Step& step, const System& system);
ScriptSteps script_steps(const Steps& steps, const System& system);

bool loads_modules(const ScriptStep& step);
/// What comes before the lines that change the caller's shell.
constexpr const char* type_it_yourself = "No program can change the shell that called it, so type this in yours:";
/// What to say once these steps have run: that the caller's shell lacks their modules, and the lines that load them.
/// Empty if they load none.
Lines module_reminder(const ScriptSteps& steps);

/// `commands` inside their safeguard, stopping at the first failure: for `sh -e`, or for PowerShell.
Lines guarded_for_sh(const Lines& commands, const Safeguard& guard);
Lines guarded_for_powershell(const Lines& commands, const Safeguard& guard, const std::string& on_failure);

std::string dockerfile(const ImageRecipe& image);

} // namespace cudacheck::shell
