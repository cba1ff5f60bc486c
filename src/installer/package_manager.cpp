#include "installer/package_manager.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/matrix/rules/package_sources.hpp"

namespace cudacheck {

std::optional<PackageManager> PackageManager::of(const InstallSite& site) {
    const System& system = site.machine.system;
    const Packaging* packaging = system.immutable ? nullptr : packaging_of(system, site.tables);
    if (packaging == nullptr || packaging->tool == PackageTool::None) {
        return std::nullopt;
    }
    return PackageManager(*packaging);
}

PackageManager PackageManager::require(const InstallSite& site) {
    if (const auto manager = of(site)) {
        return *manager;
    }
    throw InputError("the tables name no package manager for this system");
}

Action PackageManager::change(Change change) const {
    change.tool = tool();
    for (std::string& name : change.packages) {
        name = replace_all(name, "{kernel}", shell_value::kernel_release);
    }
    std::erase(change.options, "");
    return Action(change).as_root();
}

Action PackageManager::run(const Words& arguments, const Words& undo) const {
    const auto command = [&](Words words) {
        if (!words.empty()) {
            words.emplace(words.begin(), name_of(tool()));
        }
        return words;
    };
    return Action(action::Run{.words = command(arguments), .undo = command(undo), .needs_repository = true}).as_root();
}

Actions PackageManager::refreshed(const Action& action) const {
    return is_apt() ? Actions{refresh(), action} : Actions{action};
}

Actions PackageManager::install_common(const Words& packages) const {
    return refreshed(change({.packages = packages, .stays = true}));
}

std::string PackageManager::repository_path(const std::string& file) const {
    return (tool() == PackageTool::Zypper ? "/etc/zypp/repos.d/" : "/etc/yum.repos.d/") + file;
}

Actions PackageManager::add_repository(const Download& file, const Actions& edits, const InstallSite& site) const {
    Actions actions{fetch(file, site), Action(action::CopyFile{file.file, repository_path(file.file)}).as_root()};
    append(actions, edits);
    if (tool() == PackageTool::Zypper) {
        actions.push_back(refresh());
    }
    return actions;
}

Actions PackageManager::downloader() const {
    Actions actions = is_apt() ? install_common({"ca-certificates", "curl"}) : Actions();
    for (Action& action : actions) {
        action = action.unless({Skip::When::Succeeds, {"command", "-v", "curl"}}).only_for_scripts();
    }
    return actions;
}

Step PackageManager::download_step(const std::string& title, const std::vector<Download>& downloads,
                                   const InstallSite& site) const {
    Step step = cudacheck::download_step(title, downloads, site);
    const Actions first = downloader();
    step.actions.insert(step.actions.begin(), first.begin(), first.end());
    return step;
}

} // namespace cudacheck
