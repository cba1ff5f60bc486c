#include "redacted_steps.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/redacted.hpp"
#include "cudacheck/installer/redacted_steps.hpp"

namespace cudacheck {
namespace {

/// A shell expands `~` only at the start of a word, and not in `'-ccbin ~/bin/g++'`.
bool has_unexpanded_home(std::string_view command) { return contains(command, "-ccbin ~"); }

/// Whether it takes whichever Python comes first on `PATH`, to change its packages or to share them.
bool relies_on_active_python(std::string_view command) {
    const std::vector<std::string_view> all = words(command);
    const auto is_path = [](std::string_view word) { return word.find_first_of("/\\") != std::string_view::npos; };
    if (has(all, "--system-site-packages")) {
        return std::none_of(all.begin(), std::find(all.begin(), all.end(), "--system-site-packages"), is_path);
    }
    return any_of(spelled(" python -m ", " 'python' -m ", " --python python ", " --python 'python' "),
                  [&](std::string_view call) { return contains(" " + std::string(command) + " ", call); });
}

} // namespace

Steps without_commands(Steps steps, const std::function<bool(std::string_view)>& is_withheld) {
    const auto lacks_command = [&](const Step& step) { return any_of(step.commands, is_withheld); };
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
    steps = without_commands(std::move(steps), [](std::string_view command) {
        return redacted::lacks_name(command) || has_unexpanded_home(command);
    });
    for (Step& step : steps) {
        if (any_of(step.commands, relies_on_active_python)) {
            step.note = trim("First activate the Python environment that this is about. " + step.note);
        }
    }
    return steps;
}

} // namespace cudacheck
