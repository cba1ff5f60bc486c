#include "cudacheck/app/doctor.hpp"

#include "app/fixes.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/matrix/checks/checks.hpp"
#include "cudacheck/matrix/symptoms/symptoms.hpp"

namespace cudacheck {

Diagnosis diagnose(const Context& context, Machine machine, const Needs& needs, const std::vector<FindingId>& ignored,
                   const InstallOptions& options) {
    Findings findings = check_with_symptoms({machine, needs, context.tables, context.host.today()});
    return conclude(context, std::move(machine), std::move(findings), ignored, options);
}

Diagnosis conclude(const Context& context, Machine machine, std::vector<Finding> findings,
                   const std::vector<FindingId>& ignored, const InstallOptions& options) {
    order_by_cause(findings);
    for (Finding& finding : findings) {
        finding.ignored = is_waived(finding, ignored);
    }
    std::stable_partition(findings.begin(), findings.end(), [](const Finding& finding) { return !finding.ignored; });
    add_fixes(context, machine, findings, options);
    const Status status = status_of(findings);
    return {std::move(machine), std::move(findings), status};
}

} // namespace cudacheck
