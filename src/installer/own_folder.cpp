#include "installer/own_folder.hpp"

#include "installer/places.hpp"
#include "installer/shell.hpp"

#include <fmt/core.h>

namespace cudacheck {

std::string occupied_message(const OwnFolder& folder) {
    return fmt::format("{} holds files that are not cudacheck's own install of {}; name an empty or new folder with "
                       "--prefix",
                       folder.path, folder.content);
}

Step own_folder_step(const OwnFolder& folder, bool as_root, const System& system, const std::string& make) {
    const std::string marker = places::below(system, folder.path, OwnFolder::marker);
    Step step{.title = fmt::format("Make the folder {} for {}", folder.path, folder.content),
              .root = as_root,
              .own_folder = folder};
    if (system.is_windows()) {
        using shell::quote_powershell;
        const std::string path = quote_powershell(folder.path);
        step.commands = {shell::powershell(fmt::format(
            "if ((Test-Path -LiteralPath {0}) -and (Get-ChildItem -LiteralPath {0} -Force) -and (Get-Content "
            "-LiteralPath {1} -ErrorAction Ignore) -notcontains {2}) {{ throw {3} }}; {4}; Set-Content -LiteralPath "
            "{1} {2}",
            path, quote_powershell(marker), quote_powershell(folder.content),
            quote_powershell(occupied_message(folder)),
            make.empty() ? fmt::format("New-Item -ItemType Directory -Force {} | Out-Null", path) : make))};
        return step;
    }
    using shell::quote;
    const std::string sudo = as_root ? shell::as_root(system, "") : "";
    step.commands = {fmt::format(
        R"x(if [ -n "$({0}find {1}/ -mindepth 1 -maxdepth 1 ! -name lost+found 2>/dev/null)" ] && ! {0}grep -qsxF {3} )x"
        "{2}; then echo {4} >&2; false; else {5} && echo {3} | {0}tee {2} >/dev/null; fi",
        sudo, quote(folder.path), quote(marker), quote(folder.content), quote(occupied_message(folder)),
        make.empty() ? sudo + "mkdir -p " + quote(folder.path) : make)};
    return step;
}

} // namespace cudacheck
