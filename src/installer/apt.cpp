#include "installer/methods.hpp"
#include "installer/shell.hpp"
#include "installer/system_packages.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/matrix/rules/package_sources.hpp"
#include "installer/logins.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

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
void shield_distribution_driver(Step& step, const System& system) {
    // apt takes the first file that names a package, so NVIDIA's `nvidia-driver-pin` still wins if it is added.
    const std::string file = "/etc/apt/preferences.d/own-nvidia-driver";
    step.commands.push_back(
        shell::write_as_root(system,
                             {"Package: *nvidia* cuda-drivers* libcuda1 libnvcuvid1 libnvoptix1 libxnvctrl*",
                              "Pin: release l=NVIDIA CUDA", "Pin-Priority: 50"},
                             file));
    step.edits.push_back(file);

    step.note = "The driver goes on coming from the distribution's own packages.";
}

Steps jetpack_steps(const Selection& selection, const InstallSite& site) {
    Steps steps = selected_compiler_steps(selection, site);
    if (selection.adds_toolkit() || selection.adds_cudnn()) {
        const PackageManager manager = PackageManager::require(site);
        Step step = manager.install_step("Install JetPack's CUDA and cuDNN", {"nvidia-jetpack"});
        step.licence = true;
        manager.undo_by_removing(step, {"nvidia-jetpack"});
        steps.push_back(step);
    }
    if (selection.adds_toolkit()) {
        steps.push_back(toolkit_path_step(usual_toolkit_folder(selection.toolkit->version), site));
    }
    return steps;
}

/// Comments out the entries for NVIDIA's CUDA and machine-learning repositories.
std::string retire_entries(const std::string& list, const System& system) {
    constexpr std::string_view address = R"(nvidia\.(com|cn)\/compute\/(cuda|machine-learning))";
    const std::string file = shell::quote(list);
    const std::string edit = list.ends_with(".sources") ? fmt::format(R"(/^URIs:.*{}/s/$/\nEnabled: no/)", address)
                                                        : fmt::format("/^ *deb.*{}/s/^/# /", address);
    const std::string pending = list.ends_with(".sources")
                                    ? fmt::format("[ -e {0} ] && ! grep -q '^Enabled: no' {0}", file)
                                    : fmt::format("[ -e {} ]", file);
    return fmt::format("if {}; then {}; fi", pending,
                       shell::as_root(system, fmt::format("sed -E -i '{}' {}", edit, file)));
}

} // namespace

void add_apt_component(Step& step, const InstallSite& site) {
    const std::string component = PackageManager::require(site).packaging().component;
    if (component.empty()) {
        return;
    }
    const std::string edit =
        fmt::format("sed -E -i '/{0}/!{{/^(deb .*debian|Components:)/s/ main/ main {0}/}}'", component);
    step.commands.push_back(shell::as_root(
        site.machine.system,
        fmt::format(R"(find /etc/apt \( -name sources.list -o -name debian.sources \) -exec {} {{}} +)", edit)));
    append(step.edits, {"/etc/apt/sources.list", "/etc/apt/sources.list.d/debian.sources"});
}

Steps apt_repository_steps(bool keeps_distribution_driver, const InstallSite& site) {
    const System& system = site.machine.system;
    const PackageManager manager = PackageManager::require(site);
    const Repository& repository = require_repository(site);
    const Download keyring = keyring_download(repository, site.tables);

    Step step{.title = fmt::format("Add NVIDIA's {} repository", repository.name),
              .root = true,
              .needs_repository = true,
              .edits = {source_list(repository)},
              .undo = {shell::as_root(system, "dpkg --purge cuda-keyring")},
              .was_there = manager.has_any({"cuda-keyring"})};
    for (const std::string& list : system.outdated_apt_lists) {
        step.commands.push_back(retire_entries(list, system));
        add_once(step.edits, list);
    }
    step.commands.push_back(shell::as_root(system, "dpkg -i " + keyring.file));
    // The keyring's own list names NVIDIA's host, and dpkg does not bring back a list that was changed.
    if (!site.options.mirror.empty() || has(system.outdated_apt_lists, source_list(repository))) {
        const std::string entry =
            fmt::format("deb [signed-by={}] {}/ /", keyring_path, shell::mirrored(repository.url, site.options));
        step.commands.push_back(shell::write_as_root(system, {entry}, source_list(repository)));
    }
    if (const Login* login = mirror_login(site.options)) {
        // apt sends a login over HTTP only where the entry says so.
        const std::string place(before(*after(login->address, "://"), "/"));
        const std::string machine = login->address.starts_with("http:") ? "http://" + place : place;
        store_login(step, *login, "machine " + machine + R"( login %s password %s\n)",
                    "/etc/apt/auth.conf.d/cudacheck-mirror.conf", LoginPlace::WholeFile, system);
    }
    add_apt_component(step, site);
    if (keeps_distribution_driver) {
        shield_distribution_driver(step, system);
    }
    step.commands.push_back(manager.run("update"));

    // While a list is outdated, apt cannot refresh and so cannot install curl.
    Steps steps = system.outdated_apt_lists.empty() ? manager.downloader_steps() : Steps();
    append(steps, {shell::download_step("Download the key of NVIDIA's repository", {keyring}, site), step});
    return steps;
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
        return {{.title = "Replace NVIDIA's retired repository key",
                 .root = true,
                 .manual = true,
                 .note = "Remove the entries for developer.download.nvidia.com from apt's source lists. Then install "
                         "the cuda-keyring package from NVIDIA's repository for this release."}};
    }
    const bool keeps_driver = machine.driver.origin == Origin::DistributionPackage;
    return or_ask_administrator(apt_repository_steps(keeps_driver, {machine, site.options, site.tables}),
                                "replace NVIDIA's retired repository key", machine.system);
}

} // namespace cudacheck
