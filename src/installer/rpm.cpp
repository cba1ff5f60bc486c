#include "cudacheck/core/lists.hpp"
#include "installer/logins.hpp"
#include "installer/shell.hpp"
#include "installer/system_packages.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

/// Points the addresses in a repository file, its key's included, at the mirror.
std::string mirror_edit(const std::string& file, const InstallSite& site) {
    const Repository& repository = require_repository(site);
    std::string target = shell::mirrored(repository.url, site.options);
    for (const std::string special : {"\\", "&", "|"}) {
        target = replace_all(target, special, "\\" + special);
    }
    const std::string edit = fmt::format("s|https\\?://{}|{}|", after(repository.url, "://").value_or(""), target);
    return shell::as_root(site.machine.system, fmt::format("sed -i {} {}", shell::quote(edit), file));
}

void add_login(Step& step, const Login& login, const std::string& file, const InstallSite& site) {
    const System& system = site.machine.system;
    const std::string format = R"(\nusername=%s\npassword=%s\n)";
    if (PackageManager::require(site).packaging().tool != PackageTool::Zypper) {
        store_login(step, login, format, file, LoginPlace::EndOfFile, system);
        return;
    }
    store_login(step, login, format, "/etc/zypp/credentials.d/cudacheck-mirror", LoginPlace::WholeFile, system);
    step.commands.push_back(
        shell::as_root(system, "sed -E -i '/^(baseurl|gpgkey)=/s/$/?credentials=cudacheck-mirror/' " + file));
}

} // namespace

std::string extra_repository_option(const InstallSite& site) {
    const auto& names = PackageManager::require(site).packaging().extra_repositories;
    const auto name = names.find(site.machine.system.id);
    return name == names.end() ? "" : "--enablerepo=" + shell::quote(name->second);
}

Steps rpm_repository_steps(bool keeps_distribution_driver, const InstallSite& site) {
    const System& system = site.machine.system;
    const PackageManager manager = PackageManager::require(site);
    const Repository& repository = require_repository(site);
    const std::string name = fmt::format("cuda-{}.repo", repository.name);
    Step step = manager.add_repository_step(fmt::format("Add NVIDIA's {} repository", repository.name), name);
    const std::string file = step.edits.front();

    Step edits;
    if (!site.options.mirror.empty()) {
        edits.commands.push_back(mirror_edit(file, site));
    }
    if (const Login* login = mirror_login(site.options)) {
        add_login(edits, *login, file, site);
    }
    if (keeps_distribution_driver) {
        // Otherwise the next update would mix NVIDIA's driver packages in.
        const bool zypper = manager.packaging().tool == PackageTool::Zypper;
        const std::string_view setting = zypper ? "priority=150" : "exclude=*nvidia* cuda-drivers*";
        edits.commands.push_back(shell::as_root(system, fmt::format(R"(sed -i '/^\[/a {}' {})", setting, file)));
        step.note = "The driver goes on coming from the repository that supplied it.";
    }
    step.commands.insert(step.commands.begin() + 1, edits.commands.begin(), edits.commands.end());
    step.addresses = edits.addresses;
    for (const std::string& edited : edits.edits) {
        add_once(step.edits, edited);
    }
    if (!manager.packaging().prerequisite.empty()) {
        step.commands.push_back(manager.install({manager.packaging().prerequisite}));
    }
    return {
        shell::download_step("Download the file of NVIDIA's repository", {{repository.url + "/" + name, name}}, site),
        step};
}

} // namespace cudacheck
