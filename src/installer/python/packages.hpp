#pragma once

#include "cudacheck/installer/wheels.hpp"
#include "installer/actions.hpp"
#include "installer/places.hpp"

namespace cudacheck {

using places::PythonTarget;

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
    /// The framework that it installs, if it does.
    std::optional<FrameworkChoice> framework;
};

/// Makes pip's or uv's actions for one environment. The user's own settings apply wherever no flag is given.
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

    using Verb = action::PythonPackages::Verb;

    bool removes(const PackageChange& change) const;
    bool replaces_any(const Changes& changes) const;
    /// What is known of the target, if it is the machine's own environment.
    const PythonEnvironment* found() const;
    bool is_condas(const std::string& name) const;

    action::PythonPackages pip(Verb verb, const Words& requirements, const Words& options = {}) const;
    action::PythonPackages pip(Verb verb, const WheelRequest& request) const;
    static bool has_whole_index(const PackageChange& change);
    WheelRequest request(const PackageChange& change) const;

    /// Fills `folder` with wheels, or for uv, which has no download command, its cache by an install into `folder`.
    Steps fetch_steps(const PackageChange& change, const std::string& folder, bool is_first) const;
    /// Has the installer find everything in the change's own folder, without installing it.
    Step check_step(const PackageChange& change) const;
    /// uv asks the index again as it installs, so what it can replace in one go is not removed beforehand.
    Words reinstalled(const PackageChange& change) const;
    Actions remove_actions(const Words& names) const;
    Actions install_actions(const PackageChange& change) const;
    Actions build_actions(const PackageChange& change) const;
    /// `uv run` and `uv sync` would take back anything that the project's own files do not say.
    Actions project_actions(const PackageChange& change) const;
    Step change_step(const Changes& changes) const;
    /// Only what was not there before can simply be taken away again.
    Words added_by(const PackageChange& change) const;

    PythonTarget target_;
    bool uses_uv_;
    const InstallSite& site_;
};

} // namespace cudacheck
