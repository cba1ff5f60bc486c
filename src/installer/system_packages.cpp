#include "installer/system_packages.hpp"

#include "installer/archive.hpp"
#include "installer/driver.hpp"
#include "installer/methods.hpp"
#include "installer/shell.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/tables/cudnn.hpp"
#include "cudacheck/tables/name_pattern.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

/// An ordinary system update would replace it by a release that may have dropped this machine's GPU.
bool has_newer_release(const CudnnChoice& cudnn, const Tables& tables) {
    return any_of(tables.get<CudnnTable>().releases, [&](const CudnnRelease& release) {
        return release.version > cudnn.version && release.version.major() == cudnn.version.major() &&
               has(release.cuda, Version{cudnn.cuda_major});
    });
}

Step cudnn_package_step(const CudnnChoice& cudnn, const std::vector<std::string>& packages, const InstallSite& site) {
    const PackageManager manager = PackageManager::require(site);
    Step step{.title = fmt::format("Install cuDNN {} for CUDA {}", cudnn.version.str(), cudnn.cuda_major),
              .root = true,
              .licence = true,
              .needs_repository = true};
    std::vector<std::string> names;
    for (const std::string& package : packages) {
        names.emplace_back(before(package, "="));
    }
    // cuDNN 8 has one name for the builds of every CUDA, so an update may change that too.
    const bool must_stay = has_newer_release(cudnn, site.tables) || cudnn.version.major() < 9;
    step.commands = {
        manager.install(packages, manager.is_apt() ? "--allow-downgrades --allow-change-held-packages" : "")};
    if (must_stay && manager.is_apt()) {
        const System& system = site.machine.system;
        step.commands.push_back(shell::as_root(system, "apt-mark hold " + join(names, " ")));
        step.undo = {shell::as_root(system, "apt-mark unhold " + join(names, " "))};
    } else if (must_stay) {
        step.note = "A system update would replace this release. Leave libcudnn out of updates to keep it.";
    }
    manager.undo_by_removing(step, names);
    return step;
}

/// A runfile and packages cannot share a folder. The runfile's toolkit moves once `download` has fetched the
/// packages, and moves back if they fail to install.
void move_runfile_toolkit_aside(Step& step, const std::string& download, const Version& cuda, const InstallSite& site) {
    const PackageManager manager = PackageManager::require(site);
    const std::string folder = usual_toolkit_folder(cuda);
    const std::string aside = "/usr/local/runfile-cuda-" + cuda.series().str();
    const std::string packages =
        fmt::format("{} | awk '$1 ~ /-{}(:.*)?$/ {{print $1}}'", manager.list(), package_series(cuda));
    const auto line = [&](std::string_view format) {
        return fmt::format(fmt::runtime(format), shell::as_root(site.machine.system, ""), folder, aside, packages,
                           manager.remove_by_xargs());
    };
    step.commands.insert(step.commands.begin(),
                         download + line(" && {{ ! ls {1}/bin/*uninstall* >/dev/null 2>&1 || {0}mv -T {1} {2}; }}"));
    step.removes = true;
    step.note = fmt::format("The toolkit that a runfile put into {} moves to {}. Delete it when you no longer need it.",
                            folder, aside);
    step.safeguard = {
        .before = {line("had_packages=$({3})"),
                   line("if ls {1}/bin/*uninstall* >/dev/null 2>&1; then moves=yes; else moves=no; fi")},
        .put_back = {line(R"(if [ "$moves" = yes ] && ! ls {1}/bin/*uninstall* >/dev/null 2>&1; then {3} | grep -vxF )"
                          R"("$had_packages" | {4}; {0}rm -rf {1}; {0}mv -T {2} {1}; fi)")}};
}

} // namespace

std::string usual_toolkit_folder(const Version& cuda) { return "/usr/local/cuda-" + cuda.series().str(); }

Step toolkit_package_step(const Version& cuda, const InstallSite& site) {
    const PackageManager manager = PackageManager::require(site);
    // The packages `cuda` and `cuda-X-Y` would bring a driver.
    const std::string package = "cuda-toolkit-" + package_series(cuda);
    const bool zypper = manager.packaging().tool == PackageTool::Zypper;
    const std::string options = zypper ? "--auto-agree-with-licenses" : extra_repository_option(site);
    Step step{.title = "Install CUDA " + cuda.str(),
              .commands = {manager.install({package}, options)},
              .root = true,
              .licence = true,
              .needs_repository = true};
    if (any_of(site.machine.toolkits, [&](const Toolkit& toolkit) {
            return toolkit.origin == Origin::Runfile && same_path(toolkit.path, usual_toolkit_folder(cuda));
        })) {
        const std::string download = fmt::format("{} {}", options, manager.download_only());
        move_runfile_toolkit_aside(step, manager.install({package}, trim(download)), cuda, site);
    } else {
        manager.undo_by_removing(step, {package});
    }
    return step;
}

Step loader_path_step(const std::string& folder, const std::string& name, const InstallSite& site) {
    const System& system = site.machine.system;
    const std::string file = fmt::format("/etc/ld.so.conf.d/cudacheck-{}.conf", name);
    return {.title = "Let programs find the libraries in " + folder,
            .commands = {shell::write_as_root(system, {folder + "/lib64"}, file), shell::as_root(system, "ldconfig")},
            .root = true,
            .edits = {file},
            .undo = {shell::as_root(system, "ldconfig")}};
}

Step toolkit_path_step(const std::string& folder, const InstallSite& site) {
    return shell::environment_step({{.variable = "PATH", .prepend = {folder + "/bin"}}}, {{"CUDA_HOME", folder}}, site);
}

Steps system_cudnn_steps(const Selection& selection, const std::string& folder, const InstallSite& site) {
    if (!selection.adds_cudnn()) {
        return {};
    }
    const CudnnChoice& cudnn = *selection.cudnn;
    const Version cuda = selection.toolkit ? selection.toolkit->version : Version{cudnn.cuda_major};
    if (selection.adds_toolkit()) {
        return cudnn_archive_steps(cudnn, cuda, folder, true, site);
    }
    // A toolkit that a distribution, conda or a module owns is no place for other files.
    const Toolkit* kept = selection.toolkit ? &*selection.toolkit->installed : nullptr;
    const bool inside_toolkit = kept != nullptr && kept->path.starts_with("/usr/local/cuda");
    const std::string name = fmt::format("cudnn{}-cuda{}", cudnn.version.major(), cudnn.cuda_major);
    const std::string place = inside_toolkit ? kept->path : "/usr/local/" + name;
    Steps steps = cudnn_archive_steps(cudnn, cuda, place, true, site);
    steps.push_back(loader_path_step(place, name, site));
    return steps;
}

const Repository& require_repository(const InstallSite& site) {
    const Repository* repository = repository_of(site.machine.system, site.tables);
    if (repository == nullptr) {
        throw InputError("the tables have no repository of NVIDIA's for this system");
    }
    return *repository;
}

Steps repository_steps(bool keeps_distribution_driver, const InstallSite& site) {
    return PackageManager::require(site).is_apt() ? apt_repository_steps(keeps_distribution_driver, site)
                                                  : rpm_repository_steps(keeps_distribution_driver, site);
}

Steps repository_toolkit_steps(const Selection& selection, const InstallSite& site) {
    const std::vector<std::string> cudnn =
        selection.adds_cudnn()
            ? cudnn_packages(site.machine.system, selection.cudnn->version, selection.cudnn->cuda_major, site.tables)
            : std::vector<std::string>();
    const std::optional<DriverSource> driver = new_driver_source(selection, site);
    Steps steps;
    if ((selection.adds_toolkit() || !cudnn.empty()) && driver != DriverSource::NvidiaRepository) {
        const bool stays = driver != DriverSource::Runfile && site.machine.driver.origin == Origin::DistributionPackage;
        steps = repository_steps(stays || driver == DriverSource::UbuntuArchive, site);
    }
    append(steps, selected_compiler_steps(selection, site));

    const std::string folder = selection.adds_toolkit() ? usual_toolkit_folder(selection.toolkit->version) : "";
    if (selection.adds_toolkit()) {

        steps.push_back(toolkit_package_step(selection.toolkit->version, site));
    }
    append(steps, cudnn.empty() ? system_cudnn_steps(selection, folder, site)
                                : Steps{cudnn_package_step(*selection.cudnn, cudnn, site)});
    if (selection.adds_toolkit()) {
        steps.push_back(toolkit_path_step(folder, site));
    }
    return steps;
}

} // namespace cudacheck
