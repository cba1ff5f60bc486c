#include "cudacheck/shell/file_edits.hpp"

#include "cudacheck/core/lists.hpp"
#include "shell/writer.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {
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
    const std::string file = powershell_string(edit.file);
    const std::string back =
        edit.before.empty() ? "Remove-Item -LiteralPath " + file
                            : fmt::format("Copy-Item -Force -LiteralPath {} {}", powershell_string(edit.before), file);
    return fmt::format(
        "if ((Test-Path -LiteralPath {0}) -and (Get-FileHash -LiteralPath {0}).Hash -eq {1}) {{ {2} }} else {{ {3} }}",
        file, powershell_string(edit.after), back, powershell_string(changed_since(edit)));
}

} // namespace

std::string root_copy_command(const System& system, const std::string& from, const std::string& to) {
    return Writer::for_scripts(system, true).command({"cp", from, to});
}

std::string root_checksum_command(const System& system, const std::string& file) {
    return Writer::for_scripts(system, true).command({"sha256sum", file});
}

std::string undo_packages_command(const System& system, const std::string& python, const std::string& program,
                                  const std::string& run, bool only_check) {
    return Writer::for_scripts(system).command({python, program, only_check ? "check-undo" : "undo", "--run", run});
}

std::string purge_command(const System& system, const Words& packages, bool only_check) {
    Words words{"dpkg", "--purge"};
    append(words, only_check ? Words{"--dry-run", "--force-not-root", "--force-bad-path"} : Words());
    append(words, packages);
    return Writer::for_scripts(system, !only_check).command(words, {{"DEBIAN_FRONTEND", "noninteractive"}});
}

std::string undo_command(const System& system, const FileEdit& edit) {
    if (system.is_windows()) {
        return undo_on_windows(edit);
    }
    const Writer writer = Writer::for_scripts(system, edit.as_root);
    const std::string back =
        writer.command(edit.before.empty() ? Words{"rm", edit.file} : Words{"cp", edit.before, edit.file});
    const std::string otherwise =
        edit.added_line.empty()
            ? writer.users_command({"echo", changed_since(edit)})
            : writer.command({"sed", "-i", "--follow-symlinks", sed_pattern_of(edit.added_line) + "d", edit.file});
    return fmt::format("if {} 2>/dev/null | grep -q {}; then {}; elif [ -e {} ]; then {}; fi",
                       writer.command({"sha256sum", edit.file}), edit.after, back, quote(edit.file), otherwise);
}

} // namespace cudacheck::shell
