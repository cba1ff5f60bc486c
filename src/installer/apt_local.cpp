#include "installer/methods.hpp"
#include "installer/shell.hpp"
#include "installer/system_packages.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/tables/installers.hpp"
#include "cudacheck/tables/name_pattern.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

constexpr std::string_view pin_path = "/etc/apt/preferences.d/cuda-repository-pin-600";
constexpr std::string_view old_key_path = "/etc/apt/trusted.gpg.d/cuda-local.gpg";

/// Local repositories before this one hold an armoured key, and a list that does not name it.
bool has_keyring(const Version& cuda) { return cuda >= Version{11, 7}; }

std::string package_name(const Download& deb) { return std::string(before(deb.file, "_")); }

Step register_step(const Version& cuda, const Download& deb, const std::optional<Download>& pin,
                   const InstallSite& site) {
    const System& system = site.machine.system;
    const PackageManager manager = PackageManager::require(site);
    Step step{.title = "Add the local repository and its key",
              .root = true,
              .needs_repository = true,
              .undo = {shell::as_root(system, "dpkg --purge " + package_name(deb))},
              .was_there = manager.has_any({package_name(deb)})};
    if (pin) {
        step.commands.push_back(shell::as_root(system, fmt::format("install -m 644 {} {}", pin->file, pin_path)));
        step.edits.emplace_back(pin_path);
    }
    if (!has_keyring(cuda)) {
        append(step.commands, {manager.run("update"), manager.install({"gnupg"})});
    }
    step.commands.push_back(shell::as_root(system, "dpkg -i " + deb.file));
    if (has_keyring(cuda)) {
        const std::string copy = fmt::format("cp /var/{}/cuda-*-keyring.gpg /usr/share/keyrings/", package_name(deb));
        step.commands.push_back(shell::as_root(system, copy));
    } else {
        step.commands.push_back(shell::as_root(
            system, fmt::format("gpg --batch --yes --dearmor -o {} /var/cuda-repo*-{}-local*/7fa2af80.pub",
                                old_key_path, package_series(cuda))));
        step.undo.push_back(shell::as_root(system, fmt::format("rm -f {}", old_key_path)));
    }
    add_apt_component(step, site);
    step.commands.push_back(manager.run("update"));
    return step;
}

/// It holds gigabytes, and a driver that the next update could put over the working one.
Step unregister_step(const Step& registration, const InstallSite& site) {
    Step step{.title = "Drop the local repository again", .commands = registration.undo, .root = true};
    step.commands.push_back(PackageManager::require(site).run("update"));
    step.needs_repository = true;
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

    const Step registration = register_step(cuda, *deb, pin, site);
    Steps steps = manager.downloader_steps();
    steps.push_back(shell::download_step("Download the local repository of CUDA " + cuda.str(), downloads, site));

    append(steps, {registration, toolkit_package_step(cuda, site), unregister_step(registration, site)});
    return steps;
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
