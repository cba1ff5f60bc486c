#pragma once

#include "cudacheck/installer/plan.hpp"
#include "cudacheck/shell/lines.hpp"

#include <string>

// A plan as a script. It stops at the first failure with status 1, and at a reboot or a manual step with status 3;
// the next run goes on from there. The script of an impossible plan gives the reasons and fails.
namespace cudacheck::shell {

struct Script {
    System system;
    /// Sentences for its head.
    std::vector<std::string> comments;
    bool is_possible = true;
    ScriptSteps steps;
    std::vector<Room> rooms;
};

Script script_of(const Plan& plan);

/// Throws an `InputError` if it is for Windows.
std::string sh_script(const Script& script);

/// For Windows PowerShell 5.1 and later. Throws an `InputError` unless it is for Windows.
std::string ps1_script(const Script& script);

/// For a plan whose method is docker. That of an impossible plan holds only the reasons, and does not build.
std::string dockerfile_script(const Plan& plan, const Tables& tables);

} // namespace cudacheck::shell
