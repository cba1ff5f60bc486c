#include "installer/package_manager.hpp"

#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/matrix/rules/package_sources.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

std::string package_word(const std::string& name) {
    const auto rest = after(name, "{kernel}");
    if (!rest) {
        return shell::quote(name);
    }
    const std::string start = shell::quote(before(name, "{kernel}"));
    return fmt::format(R"x({}"$(uname -r)"{})x", start, rest->empty() ? "" : shell::quote(*rest));
}

} // namespace

std::optional<PackageManager> PackageManager::of(const InstallSite& site) {
    const System& system = site.machine.system;
    const Packaging* packaging = system.immutable ? nullptr : packaging_of(system, site.tables);
    if (packaging == nullptr || packaging->tool == PackageTool::None) {
        return std::nullopt;
    }
    return PackageManager(system, *packaging);
}

PackageManager PackageManager::require(const InstallSite& site) {
    if (const auto manager = of(site)) {
        return *manager;
    }
    throw InputError("the tables name no package manager for this system");
}

std::string PackageManager::run(std::string_view arguments) const {
    return shell::as_root(*system_, fmt::format("{} {}", name_of(packaging_->tool), arguments));
}

std::string PackageManager::change(std::string_view verb, std::string_view options, const Names& packages,
                                   std::string_view launcher) const {
    Names words;
    if (is_apt()) {
        words.emplace_back("DEBIAN_FRONTEND=noninteractive");
    }
    if (!launcher.empty()) {
        words.emplace_back(launcher);
    }
    words.push_back(fmt::format("{} {} -y", name_of(packaging_->tool), verb));
    if (!options.empty()) {
        words.emplace_back(options);
    }
    for (const std::string& name : packages) {
        words.push_back(package_word(name));
    }
    return shell::as_root(*system_, join(words, " "));
}

std::string PackageManager::install(const Names& packages, std::string_view options) const {
    return change("install", options, packages);
}

std::string PackageManager::install_by_xargs(const Names& packages, std::string_view options) const {
    return change("install", options, packages, packages.empty() ? "xargs -r" : "xargs");
}

std::string PackageManager::reinstall(const Names& packages, std::string_view options) const {
    const std::string_view verb = is_apt()                                  ? "install --reinstall"
                                  : packaging_->tool == PackageTool::Zypper ? "install --force"
                                                                            : "reinstall";
    return change(verb, options, packages);
}

std::string PackageManager::remove(const Names& packages) const {
    return change(is_apt() ? "purge" : "remove", "", packages);
}

std::string_view PackageManager::download_only() const {
    return is_apt() || packaging_->tool == PackageTool::Zypper ? "--download-only" : "--downloadonly";
}

std::string PackageManager::remove_drivers() const {
    // Only a driver's packages have a version of three digits, so the container toolkit and CUDA stay.
    return fmt::format(R"({} | awk '$1 ~ /nvidia|cuda-drivers|libcuda1/ && $2 ~ /^[3-9][0-9][0-9]\./ {{print $1}}')"
                       " | {}",
                       is_apt() ? "dpkg-query -W" : R"(rpm -qa --qf '%{NAME} %{VERSION}\n')", remove_by_xargs());
}

std::string PackageManager::remove_by_xargs() const {
    return change(is_apt() ? "purge" : "remove", "", {}, "xargs -r");
}

std::string PackageManager::list() const {
    if (is_apt()) {
        // Packages of which only settings are left are listed too.
        return R"(dpkg-query -W -f '${db:Status-Abbrev} ${binary:Package} ${Version}\n' | )"
               R"(awk '$1 !~ /^.[nc]/ {print $2, $3, $2 "=" $3}')";
    }
    return R"(rpm -qa --qf '%{NAME} %{VERSION} %{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}\n')";
}

std::string PackageManager::has_any(const Names& packages) const {
    const std::string names = shell::command(*system_, packages);
    return is_apt() ? fmt::format(R"(dpkg-query -W -f '${{db:Status-Abbrev}}\n' {} | grep -q '^.[^nc]')", names)
                    : fmt::format("rpm -qa {} | grep -q .", names);
}

void PackageManager::undo_by_removing(Step& step, const Names& packages) const {
    step.undo.push_back(remove(packages));
    step.was_there = has_any(packages);
}

Step PackageManager::install_step(const std::string& title, const Names& packages) const {
    Step step{.title = title, .root = true, .needs_repository = true};
    if (is_apt()) {
        step.commands.push_back(run("update"));
    }
    step.commands.push_back(install(packages));
    return step;
}

Step PackageManager::add_repository_step(const std::string& title, const std::string& file) const {
    const bool zypper = packaging_->tool == PackageTool::Zypper;
    const std::string copy = (zypper ? "/etc/zypp/repos.d/" : "/etc/yum.repos.d/") + file;
    Step step{.title = title,
              .commands = {shell::as_root(*system_, fmt::format("install -m 644 {} {}", file, copy))},
              .root = true,
              .needs_repository = true,
              .edits = {copy}};
    if (zypper) {
        step.commands.push_back(run("--non-interactive --gpg-auto-import-keys refresh"));
    }
    return step;
}

Steps PackageManager::downloader_steps() const {
    if (!is_apt()) {
        return {};
    }
    return {{.title = "Install curl, if it is missing",
             .commands = {fmt::format("command -v curl >/dev/null || {{ {} && {}; }}", run("update"),
                                      install({"ca-certificates", "curl"}))},
             .root = true,
             .needs_repository = true}};
}

Steps or_ask_administrator(Steps steps, const std::string& request, const System& system) {
    if (!system.user.lacks_root() || !any_of(steps, [](const Step& step) { return step.root; })) {
        return steps;
    }
    std::vector<std::string> work;
    for (const Step& step : steps) {
        work.push_back(step.title + ".");
    }
    return {{.title = "Ask the administrator to " + request,
             .root = true,
             .reboot = any_of(steps, [](const Step& step) { return step.reboot; }),
             .manual = true,
             .note = fmt::format("You cannot become root here. What is needed: {} The same cudacheck command, run "
                                 "by the administrator, prints every line.",
                                 join(work, " "))}};
}

Step by_hand_step(const std::string& title, const std::string& note) {
    return {.title = title, .root = true, .manual = true, .note = note};
}

} // namespace cudacheck
