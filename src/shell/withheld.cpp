#include "cudacheck/shell/withheld.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/shell/lines.hpp"

namespace cudacheck::shell {

Steps without_commands(Steps steps, const System& system, const std::function<bool(std::string_view)>& is_withheld) {
    const auto lacks_command = [&](const Step& step) {
        const ScriptStep written = script_step(step, system);
        return any_of(written.all_commands(), std::cref(is_withheld)) || any_of(written.typed, std::cref(is_withheld));
    };
    if (!any_of(steps, lacks_command)) {
        return steps;
    }
    for (Step& step : steps) {
        if (lacks_command(step) || step.needs(Consent::Removal)) {
            Actions left{Action(action::ByHand{}).as_root(step.needs_root())};
            if (step.restarts()) {
                left.push_back(Action(action::Restart{}).only_for_scripts());
            }
            step.actions = left;
            step.note = "This needs a name that is left out here. cudacheck gives the commands on the machine itself.";
        }
    }
    return steps;
}

Steps without_redacted_commands(Steps steps, const System& system) {
    return without_commands(std::move(steps), system, redacted::lacks_name);
}

} // namespace cudacheck::shell
