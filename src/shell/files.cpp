#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "shell/writer.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {
namespace {

using Mode = action::WriteFile::Mode;

Lines append_once(const action::WriteFile& file, const Writer& writer) {
    if (writer.is_powershell()) {
        return {fmt::format(
            "if (-not (Select-String -LiteralPath {1} -SimpleMatch {0})) {{ Add-Content -LiteralPath {1} {2} }}",
            powershell_string(file.key), powershell_string(file.path), powershell_list(file.lines))};
    }
    return {writer.command({"grep", "-qF", file.key, file.path}) + (writer.for_person ? " ||\n  " : " || ") +
            writer.into_file(writer.print(file.lines), file.path, true)};
}

Lines keep_earlier(const action::WriteFile& file, const Writer& writer) {
    const std::string draft = file.path + ".new";
    const std::string move = writer.command({"mv", "--backup=numbered", draft, file.path});
    return {writer.command({"mkdir", "-p", parent_path(file.path)}),
            writer.into_file(writer.print(file.lines), draft, false),
            writer.for_person
                ? move
                : fmt::format("if {}; then {}; else {}; fi", writer.command({"cmp", "-s", draft, file.path}),
                              writer.command({"rm", draft}), move)};
}

std::string make_folder(const std::string& path, const Writer& writer) {
    return writer.is_powershell() ? fmt::format("New-Item -ItemType Directory -Force {} | Out-Null", writer.word(path))
                                  : writer.command({"mkdir", "-p", path});
}

std::string refuse_if_occupied(const OwnFolder& folder, const std::string& marker, const Writer& writer) {
    if (writer.is_powershell()) {
        return fmt::format(
            "if ((Test-Path -LiteralPath {0}) -and (Get-ChildItem -LiteralPath {0} -Force) -and (Get-Content "
            "-LiteralPath {1} -ErrorAction Ignore) -notcontains {2}) {{ throw {3} }}",
            powershell_string(folder.path), powershell_string(marker), powershell_string(folder.content),
            powershell_string(folder.refusal()));
    }
    return fmt::format(R"x(if [ -n "$({0}find {1}/ -mindepth 1 -maxdepth 1 ! -name lost+found 2>/dev/null)" ] && )x"
                       "! {0}grep -qsxF {3} {2}; then echo {4} >&2; false; fi",
                       writer.sudo(), quote(folder.path), quote(marker), quote(folder.content),
                       quote(folder.refusal()));
}

} // namespace

Fragment write(const action::WriteFile& file, const Writer& writer) {
    switch (file.mode) {
    case Mode::AppendOnce:
        return {.commands = append_once(file, writer), .edits = {file.path}};
    case Mode::KeepEarlier:
        return {keep_earlier(file, writer)};
    case Mode::Replace:
        break;
    }
    return {.commands = {writer.into_file(writer.print(file.lines), file.path, false)}, .edits = {file.path}};
}

Fragment write(const action::EditFile& edit, const Writer& writer) {
    return {.commands = {writer.command({"sed", "-E", "-i", edit.expression, edit.path})}, .edits = {edit.path}};
}

Fragment write(const action::CopyFile& copy, const Writer& writer) {
    Words words = writer.is_powershell() ? Words{"Copy-Item", "-Force"} : Words{"install", "-m", "644"};
    // Without the separator, each file would be copied to the name of a folder that is missing.
    append(words, {copy.from, copy.to + (!copy.into_folder ? "" : writer.is_powershell() ? "\\" : "/")});
    return {.commands = {writer.command(words)}, .edits = copy.into_folder ? Words() : Words{copy.to}};
}

Fragment write(const action::ClaimFolder& claim, const Writer& writer) {
    const OwnFolder& folder = claim.folder;
    const std::string marker = writer.below(folder.path, OwnFolder::marker);
    Lines lines = writer.for_person ? Lines() : Lines{refuse_if_occupied(folder, marker, writer)};
    if (claim.maker.empty()) {
        lines.push_back(make_folder(folder.path, writer));
    } else {
        append(lines,
               write_action(Action(action::Run{claim.maker}).unless({Skip::When::Exists, {claim.made}, true}), writer)
                   .commands);
    }
    lines.push_back(writer.is_powershell() ? writer.command({"Set-Content", "-LiteralPath", marker, folder.content})
                                           : writer.into_file(writer.print({folder.content}), marker, false));
    return {lines};
}

Fragment write(const action::StoreLogin& login, const Writer& writer) {
    constexpr const char* program =
        R"({ for (i = 1; i <= NF; i++) { if (key == "machine") here = $i == host; else if (here) value[key] = $i; )"
        R"(key = key == "" && $i ~ /^(machine|login|password)$/ ? $i : "" } } )"
        R"(END { printf format, value["login"], value["password"] })";
    const std::string store =
        fmt::format("mkdir -p {0} && umask 077 && touch {1} && chmod 600 {1} && cat {2} {1}",
                    quote(parent_path(login.path)), quote(login.path), login.appends ? ">>" : ">");
    const std::string read = writer.users_command(
        {"awk", "-v", "host=" + login.host, "-v", "format=" + login.format, program, shell_value::netrc_file});
    return {.commands = {writer.pipe({read, writer.command({"sh", "-c", store})})},
            .edits = {login.path},
            .addresses = {login.address}};
}

} // namespace cudacheck::shell
