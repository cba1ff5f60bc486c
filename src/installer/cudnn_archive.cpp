#include "installer/archive.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/tables/archives.hpp"
#include "installer/own_folder.hpp"
#include "installer/places.hpp"
#include "installer/shell.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

/// Holds the files that gave way to this release, and `added`, the list of its own.
std::string replaced_folder(const System& system, const std::string& folder, const Version& cudnn) {
    return places::below(system, folder, ".cudacheck-before-cudnn-" + cudnn.str());
}

void copy_cudnn_on_linux(Step& step, const Download& archive, const Version& cudnn, const std::string& folder,
                         const System& system) {
    using shell::quote;
    const std::string top = quote(folder);
    const std::string kept = quote(replaced_folder(system, folder, cudnn));
    const std::string sudo = step.root ? shell::as_root(system, "") : "";
    const auto line = [&](std::string_view format) {
        return fmt::format(fmt::runtime(format), sudo, top, kept, unpack_folder, cudnn.major());
    };
    // Unpacking straight into a toolkit would replace its links `include` and `lib64` by folders. The libraries of
    // another major version stay, since programs may need them.
    step.commands = {
        line("rm -rf {3} && mkdir {3}"),
        unpack_command(system, archive, unpack_folder),
        line("{0}mkdir -p {1}/include {1}/lib64 {2}/include {2}/lib64"),
        line("[ -f {2}/added ] || {0}find {1}/include/ -maxdepth 1 -name 'cudnn*.h' -exec mv -t {2}/include {{}} +"),
        line(R"([ -f {2}/added ] || {0}find {1}/lib64/ -maxdepth 1 -name 'libcudnn*' \( ! -name '*.so.*' -o -name )"
             R"('*.so.{4}*' \) -exec mv -t {2}/lib64 {{}} +)"),
        line("(cd {3} && ls include/cudnn*.h lib/libcudnn*) | sed 's|^lib/|lib64/|' | {0}tee {2}/added >/dev/null"),
        line("{0}cp -Pf {3}/include/cudnn*.h {1}/include/"),
        line("{0}cp -Pf {3}/lib/libcudnn* {1}/lib64/"),
        line("{0}touch {2}/added"),
        line("rm -rf {3}")};
    step.was_there = line("[ -f {2}/added ]");
    const std::string bring_back = line(
        "if [ -d {2} ]; then {0}find {2}/include -mindepth 1 -exec mv -n -t {1}/include/ {{}} +; {0}find {2}/lib64 "
        "-mindepth 1 -exec mv -n -t {1}/lib64/ {{}} +; {0}rm -f {2}/added; {0}find {2} -type d -empty -delete; fi");
    step.safeguard.put_back = {line("if [ -f {2}/added ]; then (cd {1} && {0}xargs -a {2}/added rm -f); fi"),
                               bring_back};
    step.undo = {line("if [ -f {2}/added ]; then (cd {1} && {0}cat {2}/added | {0}") +
                     delete_unchanged(kept + "/added") + "); fi",
                 bring_back};
    if (step.root) {
        for (auto* lines : {&step.commands, &step.undo, &step.safeguard.put_back}) {
            lines->push_back(sudo + "ldconfig");
        }
    }
}

void copy_cudnn_on_windows(Step& step, const Download& archive, const Version& cudnn, const std::string& folder,
                           const System& system) {
    using shell::powershell;
    using shell::quote_powershell;
    const std::string kept = replaced_folder(system, folder, cudnn);
    const std::string added = quote_powershell(places::below(system, kept, "added"));
    const std::string unpacked = quote_powershell(unpack_folder);
    const std::string names = fmt::format("(Get-ChildItem {} -Recurse -Filter 'cudnn*').Name", unpacked);
    std::vector<std::string> folders{unpack_folder};
    std::vector<std::string> places_here;
    std::vector<std::string> copies;
    std::string moves;
    std::string moves_back;
    // The depth at which the archive holds each kind of file differs between releases.
    for (const auto& [pattern, place] :
         {std::pair("cudnn*.dll", "bin"), std::pair("cudnn*.h", "include"), std::pair("cudnn*.lib", "lib/x64")}) {
        append(folders, {places::below(system, folder, place), places::below(system, kept, place)});
        places_here.push_back(places::below(system, folder, place));
        const std::string here = quote_powershell(places_here.back());
        const std::string aside = quote_powershell(folders.back());
        moves += fmt::format("Get-ChildItem -LiteralPath {} | Where-Object Name -In {} | Move-Item -Destination {}; ",
                             here, names, aside);
        moves_back += fmt::format("Get-ChildItem -LiteralPath {} | Move-Item -Force -Destination {}; ", aside, here);
        copies.push_back(powershell(fmt::format(
            "Get-ChildItem {} -Recurse -Filter '{}' | Copy-Item -Force -Destination {}", unpacked, pattern, here)));
    }
    step.commands = {
        powershell(fmt::format("if (Test-Path {0}) {{ Remove-Item -Recurse -Force {0} }}; New-Item -ItemType Directory "
                               "-Force {1} | Out-Null",
                               unpacked, shell::powershell_list(folders))),
        unpack_command(system, archive, unpack_folder),
        powershell(fmt::format("if (-not (Test-Path -LiteralPath {0})) {{ {1}{2} | Set-Content -LiteralPath {0} }}",
                               added, moves, names))};
    append(step.commands, copies);
    step.commands.push_back(powershell("Remove-Item -Recurse -Force " + unpacked));
    step.was_there = powershell(fmt::format("if (-not (Test-Path -LiteralPath {})) {{ exit 1 }}", added));
    step.undo = {
        powershell(fmt::format("if (Test-Path -LiteralPath {0}) {{ Get-ChildItem -LiteralPath {1} | Where-Object "
                               "Name -In (Get-Content -LiteralPath {0}) | Remove-Item }}",
                               added, shell::powershell_list(places_here))),
        powershell(fmt::format("if (Test-Path -LiteralPath {0}) {{ {1}Remove-Item -Recurse -Force -LiteralPath {0} }}",
                               quote_powershell(kept), moves_back))};
    step.safeguard.put_back = step.undo;
}

} // namespace

Steps cudnn_archive_steps(const CudnnChoice& cudnn, const Version& cuda, const std::string& toolkit_folder,
                          bool as_root, const InstallSite& site) {
    if (cudnn.installed) {
        return {};
    }
    const System& system = site.machine.system;
    const CudnnArchive* archive = site.tables.get<CudnnArchiveTable>().find(cudnn.version, cuda.major(), system);
    const std::string name = fmt::format("cuDNN {} for CUDA {}", cudnn.version.str(), cuda.major());
    if (archive == nullptr) {
        throw InputError(fmt::format("the tables have no archive of {} on this system", name));
    }
    Step step{.title = fmt::format("Copy cuDNN into {}", toolkit_folder), .root = as_root, .licence = true};
    if (system.is_windows()) {
        copy_cudnn_on_windows(step, archive->download, cudnn.version, toolkit_folder, system);
    } else {
        copy_cudnn_on_linux(step, archive->download, cudnn.version, toolkit_folder, system);
    }
    return {shell::download_step("Download " + name, {archive->download}, site), step};
}

} // namespace cudacheck
