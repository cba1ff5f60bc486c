#include "installer/redacted_steps.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/installer/redacted_steps.hpp"
#include "cudacheck/model/redacted.hpp"

namespace cudacheck {
namespace {

/// A shell expands `~` only at the start of a word, and not in `'-ccbin ~/bin/g++'`.
bool has_unexpanded_home(std::string_view command) { return contains(command, "-ccbin ~"); }

} // namespace

Steps without_commands(Steps steps, const std::function<bool(std::string_view)>& is_withheld) {
    const auto lacks_command = [&](const Step& step) { return any_of(step.commands, std::cref(is_withheld)); };
    const bool is_partial = any_of(steps, lacks_command);
    for (Step& step : steps) {
        std::erase_if(step.undo, is_withheld);
        if (lacks_command(step) || (is_partial && step.removes)) {
            step = {.title = step.title,
                    .root = step.root,
                    .reboot = step.reboot,
                    .manual = true,
                    .note = "This needs a name that is left out here. cudacheck gives the commands on the machine "
                            "itself."};
        }
    }
    return steps;
}

Steps without_redacted_commands(Steps steps) {
    return without_commands(std::move(steps), [](std::string_view command) {
        return redacted::lacks_name(command) || has_unexpanded_home(command);
    });
}

} // namespace cudacheck
