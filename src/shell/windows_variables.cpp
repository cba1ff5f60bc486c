#include "cudacheck/core/lists.hpp"
#include "shell/writer.hpp"

#include <fmt/core.h>

// Environment variables on Windows, where the registry keeps them for new terminals.
namespace cudacheck::shell {
namespace {

constexpr std::string_view user_key = R"('HKCU:\Environment')";
constexpr std::string_view machine_key = R"('HKLM:\SYSTEM\CurrentControlSet\Control\Session Manager\Environment')";

/// An empty value deletes the variable. Either way Windows tells running programs to read the environment again.
std::string store(const std::string& name, const std::string& value) {
    return fmt::format("[Environment]::SetEnvironmentVariable({}, {}, 'User')", powershell_string(name),
                       powershell_string(value));
}

std::string without(const Words& folders) {
    std::string filters;
    for (const std::string& folder : folders) {
        filters += " -ne " + powershell_string(folder);
    }
    return filters;
}

/// Edits the stored text, so that no entry is cut off and none such as `%SystemRoot%` is expanded. It is one command,
/// so that nothing is written where the reading fails. It leaves the new entries in `$folders`.
std::string edit_stored(const remedy::EditSearchPath& path, std::string_view key, const Writer& writer) {
    return fmt::format(
        "$folders = @({3}){1}$key = {0}{1}Set-ItemProperty $key {2} -Type ExpandString -Value (($folders +{4}"
        "@((Get-Item $key).GetValue({2}, '', 'DoNotExpandEnvironmentNames').Split(';') -ne ''{5} | "
        "Where-Object {{ $_ -notin $folders }})) -join ';')",
        key, writer.for_person ? "\n" : "; ", powershell_string(path.variable), powershell_list(path.prepend),
        writer.for_person ? "\n  " : " ", without(path.remove));
}

/// Follows `edit_stored`.
std::string edit_this_terminal(const remedy::EditSearchPath& path) {
    return fmt::format(R"($env:{0} = ($folders + @("$env:{0}".Split(';') -ne ''{1})) -join ';')", path.variable,
                       without(path.remove));
}

} // namespace

Fragment write_to_registry(const action::ChangeVariables& change, const Writer& writer) {
    Fragment fragment;
    for (const auto& path : change.paths) {
        const std::string_view key = path.for_all_users ? machine_key : user_key;
        append(fragment.commands, {edit_stored(path, key, writer), edit_this_terminal(path)});
        if (path.for_all_users && !path.remove.empty()) {
            fragment.commands.push_back(
                edit_stored({.variable = path.variable, .remove = path.remove}, user_key, writer));
        }
        if (!path.added.empty()) {
            fragment.undo.push_back(edit_stored({.variable = path.variable, .remove = path.added}, key, writer));
        }
    }
    for (const auto& [name, value] : change.set) {
        append(fragment.commands, {store(name, value), fmt::format("$env:{} = {}", name, powershell_string(value))});
    }
    for (const std::string& name : change.unset) {
        append(fragment.commands, {store(name, ""), fmt::format("$env:{} = $null", name)});
    }
    for (const auto& [name, value] : change.earlier) {
        fragment.undo.push_back(store(name, value));
    }
    if (!writer.for_person && !change.paths.empty()) {
        // Deleting a variable that does not exist only announces the change.
        for (Lines* lines : {&fragment.commands, &fragment.undo}) {
            append(*lines, lines->empty() ? Lines() : Lines{store("CUDACHECK_UNUSED", "")});
        }
    }
    return fragment;
}

} // namespace cudacheck::shell
