#pragma once

#include "cudacheck/tables/packaging.hpp"
#include "installer/actions.hpp"

namespace cudacheck {

/// Actions for the package manager of a Linux system.
class PackageManager {
public:
    using Change = action::SystemPackages;

    /// Empty when the system has none that cudacheck drives.
    static std::optional<PackageManager> of(const InstallSite& site);
    /// For a method that the solver has found possible.
    static PackageManager require(const InstallSite& site);

    const Packaging& packaging() const { return *packaging_; }
    PackageTool tool() const { return packaging_->tool; }
    bool is_apt() const { return tool() == PackageTool::Apt; }

    /// With this tool, as root. A package's name may hold `{kernel}`, for the running kernel's release.
    Action change(Change change) const;
    /// The tool with other arguments, and with those that take that back.
    Action run(const Words& arguments, const Words& undo = {}) const;
    Action refresh() const { return change({.verb = Change::Verb::Refresh}); }
    /// Refreshes the lists first where the tool does not do so itself.
    Actions refreshed(const Action& action) const;
    /// Installs packages of the distribution's that serve other software too.
    Actions install_common(const Words& packages) const;

    /// Fetches a `.repo` file and copies it into place. The commands that add a repository differ with each dnf, and
    /// zypper's fails the second time.
    Actions add_repository(const Download& file, const Actions& edits, const InstallSite& site) const;
    std::string repository_path(const std::string& file) const;
    /// What must come before a script's download: a bare Debian has neither curl nor wget.
    Actions downloader() const;
    Step download_step(const std::string& title, const std::vector<Download>& downloads, const InstallSite& site) const;

private:
    explicit PackageManager(const Packaging& packaging) : packaging_(&packaging) {}

    const Packaging* packaging_;
};

} // namespace cudacheck
