#include "cudacheck/model/finding.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/cause.hpp"

namespace cudacheck {

const Finding* cause_of(const Finding& effect, const std::vector<Finding>& findings) {
    const auto has_id = [&](const Finding& other) { return other.id == effect.caused_by && &other != &effect; };
    const Finding* own =
        find_first(findings, [&](const Finding& f) { return has_id(f) && f.framework == effect.framework; });
    return own != nullptr ? own : find_first(findings, has_id);
}

Status status_of(const std::vector<Finding>& findings) {
    const auto has_decided = [&](Severity severity) {
        return any_of(findings, [&](const Finding& f) { return !f.ignored && !f.undecided && f.severity == severity; });
    };
    if (has_decided(Severity::Error)) {
        return Status::Error;
    }
    if (any_of(findings, [](const Finding& f) { return !f.ignored && f.undecided; })) {
        return Status::Undecided;
    }
    return has_decided(Severity::Warning) ? Status::Warning : Status::Ok;
}

bool is_waived(const Finding& finding, const std::vector<FindingId>& ignored) {
    return has(ignored, finding.id) || (finding.caused_by && has(ignored, *finding.caused_by));
}

} // namespace cudacheck
