#include "shell/system_packages.hpp"

#include "cudacheck/core/lists.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {
namespace {

using action::SystemPackages;
using Verb = SystemPackages::Verb;

Words verb_words(const SystemPackages& change) {
    const bool is_apt = change.tool == PackageTool::Apt;
    if (change.verb == Verb::Remove) {
        return {is_apt ? "purge" : "remove"};
    }
    if (change.verb != Verb::Reinstall) {
        return {"install"};
    }
    return is_apt                               ? Words{"install", "--reinstall"}
           : change.tool == PackageTool::Zypper ? Words{"install", "--force"}
                                                : Words{"reinstall"};
}

Words without_versions(const Words& packages) {
    Words names;
    for (const std::string& package : packages) {
        names.emplace_back(before(package, "="));
    }
    return names;
}

/// apt downloads all that is new before it removes anything. A name that ends in `-` tells it to remove.
std::string swap_branch(const SystemPackages& change, const Writer& writer) {
    const std::string program =
        fmt::format(R"($1 ~ /(nvidia|cuda-drivers).*-{}/ {{print $1 "-"}})", *change.replaces_branch);
    return writer.pipe(
        {"dpkg-query -W", writer.users_command({"awk", program}), package_command(change, writer, true)});
}

Fragment installing(const SystemPackages& change, const Writer& writer) {
    Fragment fragment{{change.replaces_branch ? swap_branch(change, writer) : package_command(change, writer)}};
    // What apt adds is found out as it runs, dependencies included.
    if (change.tool == PackageTool::Apt || change.stays || change.download_only || change.verb != Verb::Install) {
        return fragment;
    }
    if (change.is_driver) {
        fragment.undo = {remove_drivers(change.tool, writer)};
    } else {
        const Words names = without_versions(change.packages);
        fragment.undo = {package_command({change.tool, Verb::Remove, names}, writer)};
        fragment.was_there = {fmt::format("rpm -qa {} | grep -q .", writer.users_command(names))};
    }
    return fragment;
}

} // namespace

std::string package_command(const SystemPackages& change, const Writer& writer, bool by_xargs) {
    const bool is_apt = change.tool == PackageTool::Apt;
    Words words = !by_xargs ? Words() : change.packages.empty() ? Words{"xargs", "-r"} : Words{"xargs"};
    words.emplace_back(name_of(change.tool));
    append(words, verb_words(change));
    words.emplace_back("-y");
    append(words, writer.for_person && change.options_only_for_scripts ? Words() : change.options);
    if (change.download_only) {
        words.emplace_back(is_apt || change.tool == PackageTool::Zypper ? "--download-only" : "--downloadonly");
    }
    append(words, change.packages);
    // Behind xargs nobody could answer a package's question.
    const bool is_silent = is_apt && (!writer.for_person || by_xargs);
    return is_silent ? writer.command(words, {{"DEBIAN_FRONTEND", "noninteractive"}}) : writer.command(words);
}

std::string list_packages(PackageTool tool) {
    if (tool == PackageTool::Apt) {
        // Packages of which only settings are left are listed too.
        return R"(dpkg-query -W -f '${db:Status-Abbrev} ${binary:Package} ${Version}\n' | )"
               R"(awk '$1 !~ /^.[nc]/ {print $2, $3, $2 "=" $3}')";
    }
    return R"(rpm -qa --qf '%{NAME} %{VERSION} %{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}\n')";
}

std::string remove_drivers(PackageTool tool, const Writer& writer) {
    // Only a driver's packages have a version of three digits, so the container toolkit and CUDA stay.
    const char* program = R"($1 ~ /nvidia|cuda-drivers|libcuda1/ && $2 ~ /^[3-9][0-9][0-9]\./ {print $1})";
    const Words list =
        tool == PackageTool::Apt ? Words{"dpkg-query", "-W"} : Words{"rpm", "-qa", "--qf", R"(%{NAME} %{VERSION}\n)"};
    return writer.pipe({writer.users_command(list), writer.users_command({"awk", program}),
                        package_command({tool, Verb::Remove}, writer, true)});
}

Fragment write(const SystemPackages& change, const Writer& writer) {
    switch (change.verb) {
    case Verb::Refresh:
        return {{writer.command(change.tool == PackageTool::Apt
                                    ? Words{"apt-get", "update"}
                                    : Words{"zypper", "--non-interactive", "--gpg-auto-import-keys", "refresh"})}};
    case Verb::InstallFile:
        return {{writer.command({"dpkg", "-i", change.file})}};
    case Verb::RemoveDrivers:
        return {{remove_drivers(change.tool, writer)}};
    default:
        return installing(change, writer);
    }
}

Fragment write(const action::MoveToolkitAside& move, const Writer& writer) {
    const std::string rename = writer.command({"mv", "-T", move.folder, move.aside});
    if (writer.for_person) {
        return {{rename}};
    }
    const std::string is_runfiles = fmt::format("ls {}/bin/*uninstall* >/dev/null 2>&1", quote(move.folder));
    const std::string packages =
        fmt::format("{} | awk '$1 ~ /-{}(:.*)?$/ {{print $1}}'", list_packages(move.tool), move.series);
    return {.commands = {fmt::format("if {}; then {}; fi", is_runfiles, rename)},
            .safeguard = {.before = {fmt::format("had_packages=$({})", packages),
                                     fmt::format("if {}; then moves=yes; else moves=no; fi", is_runfiles)},
                          .put_back = {fmt::format(
                              R"(if [ "$moves" = yes ] && ! {}; then {} | grep -vxF "$had_packages" | {}; {}; {}; fi)",
                              is_runfiles, packages, package_command({move.tool, Verb::Remove}, writer, true),
                              writer.command({"rm", "-rf", move.folder}),
                              writer.command({"mv", "-T", move.aside, move.folder}))}}};
}

} // namespace cudacheck::shell
