#pragma once

#include "cudacheck/installer/installer.hpp"
#include "cudacheck/tables/packaging.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// Command lines for the package manager of a Linux system. None of them asks a question.
class PackageManager {
public:
    using Names = std::vector<std::string>;

    /// Empty when the system has none that cudacheck drives.
    static std::optional<PackageManager> of(const InstallSite& site);
    /// For a method that the solver has found possible.
    static PackageManager require(const InstallSite& site);

    const Packaging& packaging() const { return *packaging_; }
    bool is_apt() const { return packaging_->tool == PackageTool::Apt; }

    /// The tool with these arguments, as root.
    std::string run(std::string_view arguments) const;
    /// A name may hold `{kernel}`, which the shell fills with the running kernel's release.
    std::string install(const Names& packages, std::string_view options = "") const;
    /// The same for the end of a pipe, which supplies more arguments.
    std::string install_by_xargs(const Names& packages, std::string_view options) const;
    std::string reinstall(const Names& packages, std::string_view options = "") const;
    std::string remove(const Names& packages) const;
    /// The option that fetches packages and installs none.
    std::string_view download_only() const;
    /// Removes the packages of every NVIDIA driver, and none of a toolkit.
    std::string remove_drivers() const;

    /// Succeeds if one of the packages is installed.
    std::string has_any(const Names& packages) const;
    /// Prints a line for each installed package: its name, its version, and the word that asks for this very release.
    std::string list() const;
    /// Removes the packages that a pipe names, if it names any.
    std::string remove_by_xargs() const;

    /// Has `step` remove the packages on undo, unless one was there before.
    void undo_by_removing(Step& step, const Names& packages) const;
    /// Refreshes the lists where the tool does not do so itself, and installs.
    Step install_step(const std::string& title, const Names& packages) const;
    /// Copies a `.repo` file from the working folder into place; `edits` names the copy. The commands that add a
    /// repository differ with each dnf, and zypper's fails the second time.
    Step add_repository_step(const std::string& title, const std::string& file) const;
    /// What must come before a download: a bare Debian has neither curl nor wget.
    Steps downloader_steps() const;

private:
    PackageManager(const System& system, const Packaging& packaging) : system_(&system), packaging_(&packaging) {}

    std::string change(std::string_view verb, std::string_view options, const Names& packages,
                       std::string_view launcher = "") const;

    const System* system_;
    const Packaging* packaging_;
};

/// `steps` as they are, or for a user who cannot become root one request to the administrator that names them.
Steps or_ask_administrator(Steps steps, const std::string& request, const System& system);
/// A step for root that only a person can do, where no package is known.
Step by_hand_step(const std::string& title, const std::string& note);

} // namespace cudacheck
