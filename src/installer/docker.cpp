#include "installer/methods.hpp"
#include "installer/package_manager.hpp"
#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/images.hpp"
#include "installer/logins.hpp"
#include "installer/python.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

constexpr std::string_view image_name = "cudacheck-image";

Steps apt_source_steps(const PackageManager& manager, const ImageTable& table, const InstallSite& site) {
    const System& system = site.machine.system;
    const std::string& name = table.container_toolkit_package;
    const Download key{table.container_toolkit_url + "/gpgkey", name + ".asc"};
    const Download list{fmt::format("{}/stable/deb/{}.list", table.container_toolkit_url, name), name + ".list"};
    // The path of NVIDIA's own instructions: apt stops if two lists name different keys for one repository.
    const std::string keyring = fmt::format("/usr/share/keyrings/{}-keyring.gpg", name);
    const std::string installed_list = "/etc/apt/sources.list.d/" + list.file;

    Step step = manager.install_step("Add the container toolkit's repository", {"gnupg"});
    append(step.commands,
           {shell::as_root(system, fmt::format("gpg --batch --yes --dearmor -o {} {}", keyring, key.file)),
            fmt::format("sed 's|deb https://|deb [signed-by={}] https://|' {} | {} >/dev/null", keyring, list.file,
                        shell::as_root(system, "tee " + installed_list))});
    step.edits = {keyring, installed_list};

    Steps steps = manager.downloader_steps();
    append(steps, {shell::download_step("Download the container toolkit's key and list", {key, list}, site), step});
    return steps;
}

Steps rpm_source_steps(const PackageManager& manager, const ImageTable& table, const InstallSite& site) {
    const std::string name = table.container_toolkit_package + ".repo";
    const Download download{fmt::format("{}/stable/rpm/{}", table.container_toolkit_url, name), name};
    return {shell::download_step("Download the file of the container toolkit's repository", {download}, site),
            manager.add_repository_step("Add the container toolkit's repository", name)};
}

Steps host_steps(const InstallSite& site) {
    const System& system = site.machine.system;
    const ImageTable& table = site.tables.get<ImageTable>();
    const auto manager = PackageManager::of(site);
    if (!manager || system.container) {
        return {{.title = "Install the NVIDIA Container Toolkit on the host",
                 .root = true,
                 .manual = true,
                 .note = fmt::format("Install the distribution's package {}, run `nvidia-ctk runtime configure "
                                     "--runtime=docker` as root, and restart Docker.",
                                     table.container_toolkit_package)}};
    }
    Steps steps = manager->is_apt() ? apt_source_steps(*manager, table, site) : rpm_source_steps(*manager, table, site);
    steps.push_back(manager->install_step("Install the NVIDIA Container Toolkit", {table.container_toolkit_package}));
    manager->undo_by_removing(steps.back(), {table.container_toolkit_package});
    steps.push_back(
        {.title = "Let Docker use the GPUs",
         .commands = {shell::as_root(system, "nvidia-ctk runtime configure --runtime=docker"),
                      fmt::format("{} | grep -q 'Runtimes:.* nvidia' || {}", shell::as_root(system, "docker info"),
                                  shell::as_root(system, "systemctl restart docker"))},
         .root = true,
         .stops_containers = true,
         .note = "Docker must be installed already. It is restarted unless it knows NVIDIA's runtime.",
         .edits = {"/etc/docker/daemon.json"}});
    return steps;
}

/// In a folder of its own, so that no Dockerfile of the user's is lost and the build sends nothing else to Docker.
Step write_image_step(const std::string& text) {
    const std::string file = fmt::format("{}/Dockerfile", image_name);
    const std::string draft = fmt::format("{}/.Dockerfile.new", image_name);
    Step step{.title = "Write " + file,
              .commands = {fmt::format("mkdir -p {} && : > {}", image_name, draft)},
              .note = "One that is there and differs is kept under a numbered name."};
    for (const std::string_view line : lines(text)) {
        step.commands.push_back(fmt::format(R"(printf '%s\n' {} >> {})", shell::quote(line), draft));
    }
    step.commands.push_back(
        fmt::format("if cmp -s {0} {1}; then rm {0}; else mv --backup=numbered {0} {1}; fi", draft, file));
    return step;
}

/// Python that runs a kernel where one line can, and else imports the framework.
std::string trial_of(const Framework& framework) {
    return framework.row().quick_test.empty() ? "import " + framework.row().module : framework.row().quick_test;
}

Step build_step(const Selection& selection, const InstallSite& site) {
    const System& system = site.machine.system;
    const char* secret = has_index_login(site.options) ? R"(--secret "id=netrc,src=${NETRC:-$HOME/.netrc}" )" : "";
    const bool root = !system.user.lacks_root();
    const auto docker = [&](const std::string& arguments) {
        return root ? shell::as_root(system, "docker " + arguments) : "docker " + arguments;
    };
    Step step{.title = "Build the image and try it",
              .commands = {docker(fmt::format("build {1}-t {0} {0}", image_name, secret)),
                           docker(fmt::format("run --rm --gpus all {} nvidia-smi", image_name))},
              .root = root,
              .licence = true,
              .needs_repository = true,
              .addresses = {site.options.torch_index, site.options.index_url},
              .undo = {docker(fmt::format("image rm {}", image_name))},
              .was_there = docker(fmt::format("image inspect {}", image_name))};
    for (const FrameworkChoice& choice : selection.frameworks) {
        if (!choice.installed) {
            step.commands.push_back(docker(fmt::format("run --rm --gpus all {} python -c {}", image_name,
                                                       shell::quote(trial_of(choice.framework)))));
        }
    }
    return step;
}

} // namespace

Steps docker_steps(const Selection& selection, const InstallSite& site) {
    const System& system = site.machine.system;
    Steps steps =
        or_ask_administrator(host_steps(site), "set up the NVIDIA Container Toolkit, if it is missing", system);
    append(steps, {write_image_step(dockerfile(selection, site)), build_step(selection, site)});
    return steps;
}

} // namespace cudacheck
