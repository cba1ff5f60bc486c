#include "cudacheck/detector/system/shell_folder.hpp"

#include "cudacheck/core/path.hpp"

namespace cudacheck {

std::string moved_shell_folder(const Host& host, std::string_view shell) {
    const bool is_fish = shell == "fish";
    const std::string named = host.variable(is_fish ? "XDG_CONFIG_HOME" : "ZDOTDIR").value_or("");
    const std::string home = host.variable("HOME").value_or("");
    if ((!is_fish && shell != "zsh") || !is_absolute_path(named) ||
        same_path(named, is_fish ? join_path(home, ".config") : home)) {
        return "";
    }
    return normal_path(is_fish ? join_path(named, "fish") : named);
}

} // namespace cudacheck
