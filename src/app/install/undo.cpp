#include "cudacheck/app/install.hpp"
#include "cudacheck/core/lists.hpp"

#include <fmt/core.h>

namespace cudacheck {

Undo undo_of(const Journal& journal, const System& system) {
    Undo undo;
    for (std::size_t number = journal.steps.size(); number > 0; --number) {
        for (auto backup = journal.backups.rbegin(); backup != journal.backups.rend(); ++backup) {
            if (backup->step == number && !backup->edit.after.empty()) {
                undo.commands.push_back(shell::undo_command(system, backup->edit));
            }
        }
        const shell::ScriptStep& step = journal.steps[number - 1];
        if (number > journal.begun || step.manual || step.commands.empty()) {
            continue;
        }
        append(undo.commands, step.undo);
        const bool needs_none = !step.downloads.empty() || !step.edits.empty() || (step.prepares && !step.root);
        if (step.undo.empty() && !needs_none) {
            undo.left.insert(undo.left.begin(), step.title);
        }
    }
    for (const auto& [edit, step] : journal.backups) {
        if (edit.after.empty()) {
            undo.left.push_back(edit.before.empty()
                                    ? "Make " + edit.file
                                    : fmt::format("Edit {}, of which {} is a copy", edit.file, edit.before));
        }
    }
    return undo;
}

} // namespace cudacheck
