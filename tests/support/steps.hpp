#pragma once

#include "cudacheck/core/lists.hpp"
#include "cudacheck/installer/installer.hpp"
#include "cudacheck/shell/lines.hpp"
#include "support/tables.hpp"

namespace cudacheck::testing {

/// What a script runs for the steps, a command on each line.
inline std::string script_lines(const Steps& steps, const System& system = {}) {
    std::string text;
    for (const shell::ScriptStep& step : shell::script_steps(steps, system)) {
        text += join(step.all_commands(), "\n") + "\n";
    }
    return text;
}

inline std::vector<std::string> commands_in(const Step& step, const System& system = {}) {
    return shell::script_step(step, system).all_commands();
}

inline Step step_running(const std::vector<Words>& commands, const std::string& title = "Mend it") {
    Step step({StepKind::AdjustDriver, title}, title, {});
    for (const Words& words : commands) {
        step.actions.emplace_back(action::Run{words});
    }
    return step;
}

inline bool removes_any(const Steps& steps) {
    return any_of(steps, [](const Step& step) { return step.needs(Consent::Removal); });
}

} // namespace cudacheck::testing
