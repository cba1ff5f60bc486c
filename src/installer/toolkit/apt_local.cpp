#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/tables/installers.hpp"
#include "cudacheck/tables/name_pattern.hpp"
#include "installer/methods.hpp"
#include "installer/toolkit/system_packages.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using Verb = PackageManager::Change::Verb;
using shell_value::anything;

constexpr const char* pin_path = "/etc/apt/preferences.d/cuda-repository-pin-600";
constexpr const char* old_key_path = "/etc/apt/trusted.gpg.d/cuda-local.gpg";

/// Local repositories before this one hold an armoured key, and a list that does not name it.
bool has_keyring(const Version& cuda) { return cuda >= Version{11, 7}; }

std::string package_name(const Download& deb) { return std::string(before(deb.file, "_")); }

Action trust_key(const Version& cuda, const Download& deb) {
    if (has_keyring(cuda)) {
        return run_as_root(
            {"cp", fmt::format("/var/{}/cuda-{}-keyring.gpg", package_name(deb), anything), "/usr/share/keyrings/"});
    }
    const std::string key = fmt::format("/var/cuda-repo{0}-{1}-local{0}/7fa2af80.pub", anything, package_series(cuda));
    return Action(action::Run{.words = {"gpg", "--batch", "--yes", "--dearmor", "-o", old_key_path, key},
                              .undo = {"rm", "-f", old_key_path}})
        .as_root();
}

Step register_step(const Version& cuda, const Download& deb, const std::optional<Download>& pin,
                   const InstallSite& site) {
    const PackageManager manager = PackageManager::require(site);
    Step step({StepKind::AddRepository, package_name(deb)}, "Add the local repository and its key", {});
    if (pin) {
        step.actions.push_back(Action(action::CopyFile{pin->file, pin_path}).as_root());
    }
    if (!has_keyring(cuda)) {
        append(step.actions, manager.install_common({"gnupg"}));
    }
    append(step.actions,
           {manager.change({.verb = Verb::InstallFile, .packages = {package_name(deb)}, .file = deb.file}),
            trust_key(cuda, deb)});
    append(step.actions, add_apt_components({PackageManager::require(site).packaging().component}));
    step.actions.push_back(manager.refresh());
    return step;
}

/// It holds gigabytes, and a driver that the next update could put over the working one.
Step unregister_step(const Version& cuda, const Download& deb, const InstallSite& site) {
    Step step({StepKind::RemoveRepository, package_name(deb)}, "Drop the local repository again",
              {run_as_root({"dpkg", "--purge", package_name(deb)})});
    if (!has_keyring(cuda)) {
        step.actions.push_back(run_as_root({"rm", "-f", old_key_path}));
    }
    step.actions.push_back(PackageManager::require(site).refresh());
    return step;
}

Steps local_toolkit_steps(const Version& cuda, const InstallSite& site) {
    const PackageManager manager = PackageManager::require(site);
    const Repository& repository = require_repository(site);
    const auto deb = site.tables.get<InstallerTable>().local_deb(cuda, repository);
    if (!deb) {
        throw InputError(fmt::format("the tables have no local repository of CUDA {} for this system", cuda.str()));
    }
    std::optional<Download> pin;
    std::vector<Download> downloads;
    if (manager.packaging().name == "ubuntu") {
        const std::string file = fmt::format("cuda-{}.pin", repository.name);
        pin = downloads.emplace_back(Download{.url = repository.url + "/" + file, .file = file});
    }
    downloads.push_back(*deb);

    return {manager.download_step("Download the local repository of CUDA " + cuda.str(), downloads, site),
            register_step(cuda, *deb, pin, site), toolkit_package_step(cuda, true, site),
            unregister_step(cuda, *deb, site)};
}

} // namespace

Steps apt_local_steps(const Selection& selection, const InstallSite& site) {
    Steps steps = selected_compiler_steps(selection, site);
    if (!selection.adds_toolkit()) {
        append(steps, system_cudnn_steps(selection, "", site));
        return steps;
    }
    const std::string folder = usual_toolkit_folder(selection.toolkit->version);
    append(steps, local_toolkit_steps(selection.toolkit->version, site));
    append(steps, system_cudnn_steps(selection, folder, site));
    steps.push_back(toolkit_path_step(folder, site));
    return steps;
}

} // namespace cudacheck
