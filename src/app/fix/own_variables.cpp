#include "app/fix/own_variables.hpp"

#include "app/install/state.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

namespace cudacheck {

void change_own_variables(const Host& host, WritableHost& disk, const action::ChangeVariables& change) {
    const char separator = host.is_windows() ? ';' : ':';
    for (const remedy::EditSearchPath& path : change.paths) {
        Words folders;
        for (const std::string& folder : path.prepend) {
            folders.push_back(install_state::full_path(host, folder));
        }
        for (const std::string& folder : path_entries(host.variable(path.variable).value_or(""), separator)) {
            if (!any_of(path.remove, [&](const std::string& one) { return same_path(one, folder); })) {
                folders.push_back(folder);
            }
        }
        disk.set_variable(path.variable, join(folders, {&separator, 1}));
    }
    for (const auto& [name, value] : change.set) {
        disk.set_variable(name, value.starts_with("~/") ? install_state::full_path(host, value) : value);
    }
    for (const std::string& name : change.unset) {
        disk.set_variable(name, std::nullopt);
    }
    for (const remedy::RaiseLimit& raise : change.limits) {
        disk.raise_limit(raise.resource, raise.to);
    }
}

} // namespace cudacheck
