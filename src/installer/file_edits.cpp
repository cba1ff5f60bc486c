#include "cudacheck/core/text.hpp"
#include "cudacheck/installer/installer.hpp"
#include "installer/shell.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

std::string changed_since(const FileEdit& edit) {
    return fmt::format("{} has been changed since, and stays as it is.{}", edit.file,
                       edit.before.empty() ? "" : " The earlier one is " + edit.before);
}

std::string sed_pattern_of(std::string_view line) {
    std::string pattern;
    for (const char c : line) {
        pattern += contains(R"(\/.*[^$)", {&c, 1}) ? std::string{'\\', c} : std::string{c};
    }
    return "/^" + pattern + "$/";
}

std::string undo_on_windows(const FileEdit& edit) {
    using shell::quote_powershell;
    const std::string file = quote_powershell(edit.file);
    const std::string back =
        edit.before.empty() ? "Remove-Item -LiteralPath " + file
                            : fmt::format("Copy-Item -Force -LiteralPath {} {}", quote_powershell(edit.before), file);
    return shell::powershell(
        fmt::format("if ((Test-Path -LiteralPath {0}) -and (Get-FileHash -LiteralPath {0}).Hash -eq "
                    "{1}) {{ {2} }} else {{ {3} }}",
                    file, quote_powershell(edit.after), back, quote_powershell(changed_since(edit))));
}

} // namespace

std::string copy_command(const System& system, const std::string& from, const std::string& to, bool as_root) {
    if (system.is_windows()) {
        return shell::powershell("Copy-Item -Force -LiteralPath " + shell::quote_powershell(from) + " " +
                                 shell::quote_powershell(to));
    }
    const std::string line = shell::command(system, {"cp", from, to});
    return as_root ? shell::as_root(system, line) : line;
}

std::string checksum_command(const System& system, const std::string& file) {
    return shell::as_root(system, shell::command(system, {"sha256sum", file}));
}

std::string undo_command(const System& system, const FileEdit& edit) {
    if (system.is_windows()) {
        return undo_on_windows(edit);
    }
    const auto run = [&](const std::vector<std::string>& words) {
        const std::string line = shell::command(system, words);
        return edit.as_root ? shell::as_root(system, line) : line;
    };
    const std::string back =
        edit.before.empty() ? run({"rm", edit.file}) : copy_command(system, edit.before, edit.file, edit.as_root);
    const std::string otherwise =
        edit.added_line.empty()
            ? shell::command(system, {"echo", changed_since(edit)})
            : run({"sed", "-i", "--follow-symlinks", sed_pattern_of(edit.added_line) + "d", edit.file});
    return fmt::format("if {} 2>/dev/null | grep -q {}; then {}; elif [ -e {} ]; then {}; fi",
                       run({"sha256sum", edit.file}), edit.after, back, shell::quote(edit.file), otherwise);
}

} // namespace cudacheck
