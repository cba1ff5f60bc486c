#pragma once

#include "cudacheck/installer/wheels.hpp"
#include "installer/places.hpp"
#include "installer/shell.hpp"

namespace cudacheck {

using places::PythonTarget;
using Words = std::vector<std::string>;

/// One change of the packages in an environment.
struct PackageChange {
    /// How to run a set-up script that imports the installed PyTorch.
    struct Build {
        std::vector<Variable> variables;
        /// Goes before the command.
        Words launcher;
    };

    /// For people: "PyTorch 2.11.0 (cu126)".
    std::string title;
    /// For folders and index names: "pytorch-cu126".
    std::string label;
    Words remove;
    Words install;
    /// Requirements on other packages, met from the default index.
    Words bounds;
    /// Empty for the default index.
    std::string index;
    bool index_is_partial = false;
    /// Another release of it is installed.
    bool replaces = false;
    /// Those of these modules that import before the change must do so after it.
    Words modules;
    /// Holds what `wheel_requests` asked for, and stands in for every index. May be empty.
    std::string folder;
    std::optional<Build> build;
};

/// Words pip's or uv's commands for one environment. The user's own settings apply wherever no flag is given.
class Packages {
public:
    Packages(PythonTarget target, PythonManager manager, const InstallSite& site)
        : target_(std::move(target)), uses_uv_(manager == PythonManager::Uv), site_(site) {}

    /// Where something installed must go, all that is new is fetched first, and one step makes every change.
    Steps steps(const std::vector<PackageChange>& changes) const;
    std::vector<WheelRequest> wheel_requests(const PackageChange& change) const;
    bool in_project() const { return uses_uv_ && found() != nullptr && !found()->uv_project.empty(); }

private:
    using Changes = std::vector<PackageChange>;

    const System& system() const { return site_.machine.system; }
    std::string line(const Words& words) const { return shell::command(system(), words); }
    bool removes(const PackageChange& change) const;
    bool replaces_any(const Changes& changes) const;
    /// What is known of the target, if it is the machine's own environment.
    const PythonEnvironment* found() const;
    bool is_condas(const std::string& name) const;

    Words pip(const std::string& verb) const;
    static bool has_whole_index(const PackageChange& change);
    WheelRequest request(const PackageChange& change) const;
    Words index_flags(const WheelRequest& request) const;
    Words uninstall_words(const Words& names) const;

    /// Fills `folder` with wheels, or for uv, which has no download command, its cache by an install into `folder`.
    Steps fetch_steps(const PackageChange& change, const std::string& folder, bool is_first) const;
    /// Has the installer find everything in the change's own folder, without installing it.
    Step check_step(const PackageChange& change) const;
    /// uv asks the index again as it installs, so what it can replace in one go is not removed beforehand.
    Words reinstalled(const PackageChange& change) const;
    Words remove_commands(const Words& names) const;
    Words install_commands(const PackageChange& change) const;
    Words build_commands(const PackageChange& change) const;
    /// `uv run` and `uv sync` would take back anything that the project's own files do not say.
    Words project_commands(const PackageChange& change) const;
    Step change_step(const Changes& changes) const;
    /// Only what was not there before can simply be taken away again.
    void add_undo(Step& step, const Changes& changes) const;
    Safeguard safeguard(const Changes& changes, const Words& edited) const;

    PythonTarget target_;
    bool uses_uv_;
    const InstallSite& site_;
};

/// The text of `keep_packages.py`.
const char* keep_packages_program();

} // namespace cudacheck
