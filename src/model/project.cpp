#include "cudacheck/model/project.hpp"

#include "cudacheck/core/lists.hpp"

namespace cudacheck {

bool ProjectRequirement::allows(const Dependency& wanted) const {
    if (is_cpu_only) {
        return false;
    }
    const auto& clauses = wanted.constraint.clauses();
    if (clauses.size() == 1 && clauses.front().comparison == Constraint::Operator::Equal) {
        return dependency.constraint.allows(clauses.front().version, wanted.local);
    }
    return dependency.constraint.with(wanted.constraint).is_satisfiable();
}

const ProjectRequirement* Manifest::find(std::string_view package) const {
    return find_first(requirements, [&](const ProjectRequirement& one) { return one.dependency.name == package; });
}

const ProjectRequirement* Manifest::obstacle_to(const Dependency& wanted) const {
    return find_first(requirements, [&](const ProjectRequirement& one) {
        return one.dependency.name == wanted.name && !one.allows(wanted);
    });
}

} // namespace cudacheck
