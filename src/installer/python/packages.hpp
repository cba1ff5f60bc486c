#pragma once

#include "cudacheck/installer/wheels.hpp"
#include "installer/places.hpp"
#include "installer/python/change.hpp"

namespace cudacheck {

using places::PythonTarget;

/// Makes pip's or uv's actions for one environment. The user's own settings apply wherever no flag is given.
class Packages {
public:
    Packages(PythonTarget target, PythonManager manager, const InstallSite& site)
        : target_(std::move(target)), uses_uv_(manager == PythonManager::Uv), site_(site) {}

    /// Where something installed must go, all that is new is fetched first, and one step makes every change.
    Steps steps(const std::vector<PackageChange>& changes) const;
    std::vector<WheelRequest> wheel_requests(const PackageChange& change) const;

private:
    using Changes = std::vector<PackageChange>;

    using Verb = action::PythonPackages::Verb;

    bool removes(const PackageChange& change) const;
    bool replaces_any(const Changes& changes) const;
    /// What is known of the target, if it is the machine's own environment.
    const PythonEnvironment* found() const;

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
    Step change_step(const Changes& changes) const;
    /// Tells of removed packages that others require. May be empty.
    std::string note_on_dependents(const Changes& changes) const;

    PythonTarget target_;
    bool uses_uv_;
    const InstallSite& site_;
};

} // namespace cudacheck
