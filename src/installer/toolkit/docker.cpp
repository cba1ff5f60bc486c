#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/images.hpp"
#include "installer/methods.hpp"
#include "installer/package_manager.hpp"
#include "installer/python/frameworks.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

constexpr const char* image_name = "cudacheck-image";

Actions add_apt_source(const PackageManager& manager, const ImageTable& table, const InstallSite& site) {
    const std::string& name = table.container_toolkit_package;
    const Download key{table.container_toolkit_url + "/gpgkey", name + ".asc"};
    const Download list{fmt::format("{}/stable/deb/{}.list", table.container_toolkit_url, name), name + ".list"};
    // The path of NVIDIA's own instructions: apt stops if two lists name different keys for one repository.
    const std::string keyring = fmt::format("/usr/share/keyrings/{}-keyring.gpg", name);
    const std::string installed_list = "/etc/apt/sources.list.d/" + list.file;
    Actions actions = manager.downloader();
    append(actions, {fetch(key, site), fetch(list, site)});
    append(actions, manager.install_common({"gnupg"}));
    append(actions, {Action(action::Run{.words = {"gpg", "--batch", "--yes", "--dearmor", "-o", keyring, key.file},
                                        .edits = {keyring}})
                         .as_root(),
                     Action(action::CopyFile{list.file, installed_list}).as_root(),
                     Action(action::EditFile{installed_list,
                                             fmt::format("s|deb https://|deb [signed-by={}] https://|", keyring)})
                         .as_root(),
                     manager.refresh()});
    return actions;
}

Step configure_step() {
    const action::Run configure{.words = {"nvidia-ctk", "runtime", "configure", "--runtime=docker"},
                                .edits = {"/etc/docker/daemon.json"}};
    const Skip knows_runtime{
        Skip::When::Succeeds, {"sh", "-c", "docker info | grep -q 'Runtimes:.* nvidia'"}, true, true};
    return {{StepKind::SetUpDocker},
            "Let Docker use the GPUs",
            {Action(configure).as_root(),
             run_as_root({"systemctl", "restart", "docker"}).unless(knows_runtime).needing(Consent::StopContainers)},
            "Docker is restarted unless it knows NVIDIA's runtime."};
}

Steps host_steps(const InstallSite& site) {
    const ImageTable& table = site.tables.get<ImageTable>();
    const std::string& package = table.container_toolkit_package;
    const StepId id{StepKind::InstallSystemPart, package};
    const auto manager = PackageManager::of(site);
    if (!manager || site.machine.system.container) {
        return {by_hand_step(id, "Install the NVIDIA Container Toolkit on the host",
                             fmt::format("Install the distribution's package {}, run `nvidia-ctk runtime configure "
                                         "--runtime=docker` as root, and restart Docker.",
                                         package))};
    }
    const Download rpm_file{fmt::format("{}/stable/rpm/{}.repo", table.container_toolkit_url, package),
                            package + ".repo"};
    return {{{StepKind::AddRepository, package},
             "Add the container toolkit's repository",
             manager->is_apt() ? add_apt_source(*manager, table, site) : manager->add_repository(rpm_file, {}, site),
             "Docker must be installed already: https://docs.docker.com/engine/install/"},
            {id,
             "Install the NVIDIA Container Toolkit, which hands GPUs to containers",
             {manager->change({.packages = {package}})}},
            configure_step()};
}

/// In a folder of its own, so that no Dockerfile of the user's is lost and the build sends nothing else to Docker.
Step write_image_step(const ImageRecipe& image) {
    const std::string file = fmt::format("{}/Dockerfile", image_name);
    return {{StepKind::WriteDockerfile, image.base},
            "Write " + file,
            {action::WriteDockerfile{file, image}},
            "One that is there already is kept under a numbered name."};
}

Step build_step(const Selection& selection, const InstallSite& site) {
    const bool root = !site.machine.system.user.lacks_root();
    action::Run build{.words = {"docker", "build"},
                      .undo = {"docker", "image", "rm", image_name},
                      .done_already = {"docker", "image", "inspect", image_name},
                      .needs_repository = true,
                      .addresses = {site.options.torch_index, site.options.index_url}};
    if (has_index_login(site.options)) {
        append(build.words, {"--secret", std::string("id=netrc,src=") + shell_value::netrc_file});
    }
    append(build.words, {"-t", image_name, image_name});
    Step step({StepKind::BuildImage}, "Build the image and try it",
              {Action(build).as_root(root).needing(Consent::Licence)});
    const auto try_inside = [&](const Words& command) {
        Words words{"docker", "run", "--rm", "--gpus", "all", image_name};
        append(words, command);
        step.actions.push_back(run(words).as_root(root));
    };
    try_inside({"nvidia-smi"});
    for (const FrameworkChoice& choice : selection.frameworks) {
        const FrameworkRow& row = choice.framework.row();
        try_inside({"python", "-c", row.quick_test.empty() ? "import " + row.module : row.quick_test});
    }
    return step;
}

} // namespace

Steps docker_steps(const Selection& selection, const InstallSite& site) {
    Steps steps = or_ask_administrator(host_steps(site), "set up the NVIDIA Container Toolkit, if it is missing",
                                       site.machine.system);
    append(steps, {write_image_step(image_recipe(selection, site)), build_step(selection, site)});
    return steps;
}

} // namespace cudacheck
