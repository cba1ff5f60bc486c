#include "installer/python/change.hpp"

#include "cudacheck/core/lists.hpp"

namespace cudacheck {

std::vector<Dependency> PackageChange::wanted() const {
    std::vector<Dependency> all = install;
    append(all, bounds);
    return all;
}

StepId PackageChange::step_id() const {
    return {StepKind::ChangePackages, join({label, join(requirement_words(install), " "), join(remove, " ")}, " ")};
}

Words requirement_words(const std::vector<Dependency>& dependencies) {
    Words words;
    for (const Dependency& dependency : dependencies) {
        add_once(words, dependency.str());
    }
    return words;
}

} // namespace cudacheck
