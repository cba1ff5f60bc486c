#include "cudacheck/core/lists.hpp"
#include "cudacheck/matrix/rules/package_sources.hpp"
#include "installer/methods.hpp"
#include "installer/toolkit/parts.hpp"
#include "installer/toolkit/system_packages.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using Verb = PackageManager::Change::Verb;

constexpr std::string_view keyring_path = "/usr/share/keyrings/cuda-archive-keyring.gpg";

std::string source_list(const Repository& repository) {
    const std::string_view folder = std::string_view(repository.url).substr(repository.url.rfind('/') + 1);
    return fmt::format("/etc/apt/sources.list.d/cuda-{}-{}.list", repository.name, folder);
}

/// Saved under the repository's name, so that another repository's keyring is never taken for it.
Download keyring_download(const Repository& repository, const Tables& tables) {
    const std::string& name = tables.get<RepositoryTable>().keyring;
    return {.url = repository.url + "/" + name, .file = replace_all(name, ".deb", "." + repository.name + ".deb")};
}

/// NVIDIA's repository outranks the distribution's, so the next update would mix its driver packages in.
Action shield_distribution_driver() {
    // apt takes the first file that names a package, so NVIDIA's `nvidia-driver-pin` still wins if it is added.
    return Action(action::WriteFile{"/etc/apt/preferences.d/own-nvidia-driver",
                                    {"Package: *nvidia* cuda-drivers* libcuda1 libnvcuvid1 libnvoptix1 libxnvctrl*",
                                     "Pin: release l=NVIDIA CUDA", "Pin-Priority: 50"}})
        .as_root();
}

Steps jetpack_steps(const Selection& selection, const InstallSite& site) {
    Steps steps = selected_compiler_steps(selection, site);
    if (!selection.adds_toolkit() && !selection.adds_cudnn()) {
        return steps;
    }
    const PackageManager manager = PackageManager::require(site);
    Action install = manager.change({.packages = {"nvidia-jetpack"}}).needing(Consent::Licence);
    const std::string folder = selection.adds_toolkit() ? usual_toolkit_folder(selection.toolkit->version) : "";
    if (selection.adds_toolkit()) {
        install.provides.emplace_back(
            toolkit_part(selection.toolkit->version, folder, Origin::NvidiaPackage, site.machine.system));
    }
    if (selection.adds_cudnn()) {
        install.provides.emplace_back(cudnn_part(*selection.cudnn, "", Origin::NvidiaPackage));
    }
    steps.push_back(
        {{StepKind::InstallToolkit, "jetpack"}, "Install JetPack's CUDA and cuDNN", manager.refreshed(install)});
    if (selection.adds_toolkit()) {
        steps.push_back(toolkit_path_step(folder, site));
    }
    return steps;
}

/// Turns off the entries for NVIDIA's CUDA and machine-learning repositories.
Action retire_entries(const std::string& list) {
    constexpr std::string_view address = R"(nvidia\.(com|cn)\/compute\/(cuda|machine-learning))";
    const bool has_stanzas = list.ends_with(".sources");
    const std::string edit = has_stanzas ? fmt::format(R"(/^URIs:.*{}/s/$/\nEnabled: no/)", address)
                                         : fmt::format("/^ *deb.*{}/s/^/# /", address);
    const Action action = Action(action::EditFile{list, edit}).as_root().unless({Skip::When::Missing, {list}});
    return has_stanzas ? action.unless({Skip::When::Succeeds, {"grep", "^Enabled: no", list}}) : action;
}

Action store_login(const Login& login) {
    // apt sends a login over HTTP only where the entry says so.
    const std::string place(before(*after(login.address, "://"), "/"));
    const std::string machine = login.address.starts_with("http:") ? "http://" + place : place;
    return Action(action::StoreLogin{login.host, login.address, "machine " + machine + R"( login %s password %s\n)",
                                     "/etc/apt/auth.conf.d/cudacheck-mirror.conf"})
        .as_root();
}

} // namespace

Actions add_apt_components(const Words& components) {
    if (components.empty() || components.front().empty()) {
        return {};
    }
    const std::string edit = fmt::format(R"(/^(deb .*debian|Components:).* main/{{s/ ({})\b//g;s/ main/& {}/}})",
                                         join(components, "|"), join(components, " "));
    Actions actions;
    for (const char* list : {"/etc/apt/sources.list", "/etc/apt/sources.list.d/debian.sources"}) {
        actions.push_back(Action(action::EditFile{list, edit}).as_root().unless({Skip::When::Missing, {list}, true}));
    }
    return actions;
}

Steps apt_repository_steps(bool keeps_distribution_driver, const InstallSite& site) {
    const Words& outdated = site.machine.system.outdated_apt_lists;
    const PackageManager manager = PackageManager::require(site);
    const Repository& repository = require_repository(site);
    const Download keyring = keyring_download(repository, site.tables);
    // While a list is outdated, apt cannot refresh and so cannot install curl.
    Step step({StepKind::AddRepository, repository.name},
              fmt::format("Add NVIDIA's {} repository of packages", repository.name),
              outdated.empty() ? manager.downloader() : Actions());
    step.actions.push_back(fetch(keyring, site));
    for (const std::string& list : outdated) {
        step.actions.push_back(retire_entries(list));
    }
    step.actions.push_back(
        manager.change({.verb = Verb::InstallFile, .packages = {"cuda-keyring"}, .file = keyring.file}));
    // The keyring's own list names NVIDIA's host, and dpkg does not bring back a list that was changed.
    if (!site.options.mirror.empty() || has(outdated, source_list(repository))) {
        const std::string entry =
            fmt::format("deb [signed-by={}] {}/ /", keyring_path, mirrored(repository.url, site.options));
        step.actions.push_back(Action(action::WriteFile{source_list(repository), {entry}}).as_root());
    }
    if (const Login* login = mirror_login(site.options)) {
        step.actions.push_back(store_login(*login));
    }
    append(step.actions, add_apt_components({PackageManager::require(site).packaging().component}));
    if (keeps_distribution_driver) {
        step.actions.push_back(shield_distribution_driver());
        step.note = "The driver goes on coming from the distribution's own packages.";
    }
    step.actions.push_back(manager.refresh());
    return {step};
}

Steps apt_steps(const Selection& selection, const InstallSite& site) {
    return site.machine.system.jetson.is_present() ? jetpack_steps(selection, site)
                                                   : repository_toolkit_steps(selection, site);
}

Steps refresh_apt_key_steps(const remedy::RefreshAptKey& refresh, const InstallSite& site) {
    Machine machine = site.machine;
    machine.system.outdated_apt_lists = refresh.lists;
    const auto manager = PackageManager::of(site);
    if (!manager || !manager->is_apt() || repository_of(machine.system, site.tables) == nullptr) {
        return {
            by_hand_step({StepKind::AddRepository}, "Replace NVIDIA's retired repository key",
                         "Remove the entries for developer.download.nvidia.com from apt's source lists. Then install "
                         "the cuda-keyring package from NVIDIA's repository for this release.")};
    }
    const bool keeps_driver = machine.driver.origin == Origin::DistributionPackage;
    return or_ask_administrator(apt_repository_steps(keeps_driver, {machine, site.options, site.tables}),
                                "replace NVIDIA's retired repository key", machine.system);
}

} // namespace cudacheck
