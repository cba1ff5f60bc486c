#include "cudacheck/model/step.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/action.hpp"

namespace cudacheck {
namespace {

using namespace action;

/// Whether the action removes installed software, which needs the user's consent.
bool removes(const Action& action) {
    if (const auto* system = action.get<SystemPackages>()) {
        return system->verb == SystemPackages::Verb::RemoveDrivers || system->replaces_branch;
    }
    if (const auto* python = action.get<PythonPackages>()) {
        return python->verb == PythonPackages::Verb::Uninstall;
    }
    if (const auto* project = action.get<ProjectPackages>()) {
        return project->verb == ProjectPackages::Verb::Remove;
    }
    const auto* conda = action.get<CondaPackages>();
    return (conda != nullptr && conda->verb == CondaPackages::Verb::Remove) ||
           action.get<MoveToolkitAside>() != nullptr;
}

bool asks_repository(const Action& action) {
    if (const auto* system = action.get<SystemPackages>()) {
        using enum SystemPackages::Verb;
        return has(std::array{Refresh, Install, Reinstall}, system->verb);
    }
    if (const auto* python = action.get<PythonPackages>()) {
        return !python->indexes.empty();
    }
    if (const auto* conda = action.get<CondaPackages>()) {
        return conda->verb == CondaPackages::Verb::Install;
    }
    if (action.get<ProjectPackages>() != nullptr) {
        return true;
    }
    return action.get<Run>() != nullptr && action.get<Run>()->needs_repository;
}

} // namespace

Step::Step(StepId step_id, std::string step_title, std::vector<Action> step_actions, std::string step_note)
    : id(std::move(step_id)), title(std::move(step_title)), actions(std::move(step_actions)),
      note(std::move(step_note)) {}
Step::Step(const Step& other) = default;
Step::Step(Step&& other) noexcept = default;
Step& Step::operator=(const Step& other) = default;
Step& Step::operator=(Step&& other) noexcept = default;
Step::~Step() = default;

bool Step::needs_root() const {
    return any_of(actions, [](const Action& action) { return action.root; });
}

bool Step::needs(Consent consent) const {
    return any_of(actions, [&](const Action& action) {
        return has(action.consents, consent) || (consent == Consent::Removal && removes(action));
    });
}

bool Step::restarts() const {
    return any_of(actions, [](const Action& action) { return action.get<Restart>() != nullptr; });
}

bool Step::is_manual() const {
    return any_of(actions, [](const Action& action) { return action.get<ByHand>() != nullptr; });
}

bool Step::only_changes_variables() const {
    return all_of(actions, [](const Action& action) { return action.get<ChangeVariables>() != nullptr; });
}

bool Step::needs_repository() const { return any_of(actions, asks_repository); }

std::vector<Download> Step::downloads() const {
    std::vector<Download> files;
    for (const Action& action : actions) {
        if (const auto* fetch = action.get<Fetch>()) {
            files.push_back(fetch->download);
        }
    }
    return files;
}

} // namespace cudacheck
