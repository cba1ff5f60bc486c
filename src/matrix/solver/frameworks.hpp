#pragma once

#include "matrix/solver/problem.hpp"

#include <memory>

namespace cudacheck::solver {

/// A build that may be chosen.
struct Candidate {
    std::shared_ptr<const FrameworkBuild> build;
    /// It is there, and no finding asks for another build.
    bool installed = false;

    const FrameworkBuild* operator->() const { return build.get(); }
    /// "PyTorch 2.11.0+cu130"
    std::string name() const;
    /// Its CUDA version, which an installed build may not tell.
    std::optional<Version> cuda() const;
};

/// One framework's candidates, the preferred first.
using Domain = std::vector<Candidate>;

/// Every build for this platform that `spec` allows, the preferred first, whether it can run or not.
Domain builds_for(const FrameworkSpec& spec, const Problem& problem);
/// The installed build, if the checks find nothing that another build would mend.
std::optional<Candidate> working_installation(const Framework& framework, const Problem& problem);

/// What rules a build out on these GPUs.
Obstacle hardware_obstacle(const FrameworkBuild& build, const Problem& problem);
/// What rules a build out on this Python or glibc.
Obstacle platform_obstacle(const FrameworkBuild& build, const Machine& machine);
/// What rules a build out by itself. The driver is never named for a build that misses a GPU.
Obstacle obstacle_of(const Candidate& candidate, const Problem& problem);
/// What keeps two frameworks from sharing an environment, worded to follow the first one's name.
Obstacle clash_between(const Candidate& first, const Candidate& second);

/// The newest cuDNN for this CUDA that `accepted` allows and that supports every GPU.
std::optional<Version> newest_cudnn(const Constraint& accepted, const Version& cuda, const Problem& problem);
/// An extension that must be compiled for this torch and Python.
bool must_compile(const Candidate& extension, const Candidate& torch, const Problem& problem);
const Candidate* find_pick(const std::vector<Candidate>& picks, const Framework& framework);
const Candidate* find_pytorch(const std::vector<Candidate>& picks);

/// What to remove and install to get `pick`. `picks` are all that will share its environment.
FrameworkChoice choice_for(const Candidate& pick, const std::vector<Candidate>& picks, const Problem& problem);

/// Why `pick` was chosen, and why the next newer release was not.
std::vector<std::string> reasons_for(const Candidate& pick, const std::vector<Candidate>& picks,
                                     const Problem& problem);
/// Why no build of a framework can be chosen.
Refusal reasons_against(const FrameworkSpec& spec, const Problem& problem);

} // namespace cudacheck::solver
