#include "installer/environment.hpp"
#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cudacheck::environment {
namespace {

using shell::quote_powershell;

constexpr std::string_view user_key = R"('HKCU:\Environment')";
constexpr std::string_view machine_key = R"('HKLM:\SYSTEM\CurrentControlSet\Control\Session Manager\Environment')";

// Deleting a variable that does not exist makes Windows tell running programs to read the environment again.
constexpr std::string_view announce = "[Environment]::SetEnvironmentVariable('CUDACHECK_UNUSED', '', 'User')";

/// An empty value deletes the variable.
std::string set_variable(const std::string& name, const std::string& value, std::string_view scope) {
    return shell::powershell(fmt::format("[Environment]::SetEnvironmentVariable({}, {}, '{}')", quote_powershell(name),
                                         quote_powershell(value), scope));
}

/// Edits the stored text, so that no entry is cut off and none such as `%SystemRoot%` is expanded.
std::string edit_path(const remedy::EditSearchPath& path, std::string_view key) {
    const std::string name = quote_powershell(path.variable);
    std::string kept =
        fmt::format("(Get-Item {}).GetValue({}, '', 'DoNotExpandEnvironmentNames').Split(';') -ne ''", key, name);
    for (const auto* folders : {&path.prepend, &path.remove}) {
        for (const std::string& folder : *folders) {
            kept += " -ne " + quote_powershell(folder);
        }
    }
    return shell::powershell(fmt::format("Set-ItemProperty {} {} ((@({}) + @({})) -join ';') -Type ExpandString; {}",
                                         key, name, shell::powershell_list(path.prepend), kept, announce));
}

bool is_for_all_users(const std::string& folder) { return icontains(folder, ":\\Program Files"); }

/// The machine's `Path` comes before the user's, so only there can a toolkit outrank one that was installed for all.
bool needs_machine_path(const remedy::EditSearchPath& path, const Machine& machine) {
    const Toolkit* active = machine.active_toolkit();
    const bool outranked = !path.prepend.empty() && active != nullptr && is_for_all_users(active->path);
    return outranked || std::any_of(path.prepend.begin(), path.prepend.end(), is_for_all_users) ||
           std::any_of(path.remove.begin(), path.remove.end(), is_for_all_users);
}

void add_path_edit(Step& step, const remedy::EditSearchPath& path, const Machine& machine) {
    const bool for_all = needs_machine_path(path, machine) && !machine.system.user.lacks_root();
    const std::string_view key = for_all ? machine_key : user_key;
    step.root = step.root || for_all;
    step.commands.push_back(edit_path(path, key));
    if (for_all && !path.remove.empty()) {
        step.commands.push_back(edit_path({.variable = path.variable, .remove = path.remove}, user_key));
    }
    std::vector<std::string> added = path.prepend;
    std::erase_if(added, [&](const std::string& folder) {
        return any_of(machine.windows.stored_path, [&](const std::string& entry) { return same_path(entry, folder); });
    });
    if (!added.empty()) {
        step.undo.push_back(edit_path({.variable = path.variable, .remove = added}, key));
    }
}

} // namespace

Step registry_step(const Change& change, const Machine& machine) {
    Step step{.title = title_of(change), .note = "Open a new terminal afterwards."};
    for (const auto& [name, value] : change.variables) {
        step.commands.push_back(set_variable(name, value, "User"));
        step.undo.push_back(set_variable(name, machine.variable(name).value_or(""), "User"));
    }
    for (const std::string& name : change.unset) {
        step.commands.push_back(set_variable(name, "", "User"));
        step.note += fmt::format(" If {} is still set there, delete it from the system variables too.", name);
    }
    for (const remedy::EditSearchPath& path : change.paths) {
        add_path_edit(step, path, machine);
    }
    if (!change.paths.empty()) {
        step.note += " CUDACHECK_UNUSED is not created: clearing it only makes Windows announce the change.";
    }
    return step;
}

} // namespace cudacheck::environment
