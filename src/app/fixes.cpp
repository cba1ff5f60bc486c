#include "app/fixes.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/installer/installer.hpp"
#include "cudacheck/matrix/solver/solver.hpp"
#include "cudacheck/model/cause.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

class Fixer {
public:
    Fixer(const Context& context, const Machine& machine, bool for_target)
        : context_(context), machine_(machine), for_target_(for_target) {}

    Steps steps(const Remedy& remedy, const Finding& finding) {
        if (for_target_ && finding.id == FindingId::DriverEndOfLife) {
            return {
                {.title = "To see whether a newer branch suits the target, run `cudacheck plan --upgrade-driver` there",
                 .manual = true}};
        }
        const auto* replan = std::get_if<remedy::Replan>(&remedy);
        return replan != nullptr ? replan_steps(replan->request, finding) : steps_for(remedy, site());
    }

private:
    InstallSite site() const { return {machine_, options_, context_.tables}; }

    Steps selection_steps(Selection selection) const {
        DriverChoice& driver = selection.driver;
        if (!for_target_ || driver.action == DriverChoice::Action::Keep || !driver.version) {
            return steps_for(selection, site());
        }
        const std::string modules =
            driver.flavour ? fmt::format(" with the {} kernel modules", name_of(*driver.flavour)) : "";
        Steps steps{
            {.title = fmt::format("Install driver R{}{} on the target", driver.version->major(), modules),
             .manual = true,
             .note = "`cudacheck plan` gives the commands there, or here with the target's --os, --gpu and --driver."}};
        driver = {.version = driver.version};
        append(steps, steps_for(selection, site()));
        return steps;
    }

    Steps replan_steps(const Request& request, const Finding& finding) {
        Solution solution = solve(machine_, request, context_.tables, context_.host.today());
        if (!solution.selection) {
            return {
                {.title = "No installation mends this as asked", .manual = true, .note = join(solution.reasons, " ")}};
        }
        Selection& selection = *solution.selection;
        if (!request.driver_only) {
            // A broken driver has a finding and a fix of its own.
            selection.driver.repairs.clear();
        }
        Steps steps = selection_steps(selection);
        if (selection.driver.action != DriverChoice::Action::Keep && finding.severity == Severity::Error) {
            machine_ = apply(machine_, {.driver = selection.driver}, context_.tables);
            driver_fix_ = steps;
        }
        return steps.empty() ? driver_fix_ : steps;
    }

    const Context& context_;
    Machine machine_;
    bool for_target_;
    // A fix belongs in the environment that has the fault, even if that is conda's base.
    InstallOptions options_{.python_named = !machine_.frameworks.items.empty()};
    Steps driver_fix_;
};

void fix_each(Fixer fixer, Findings& findings) {
    for (Finding& finding : findings) {
        if (finding.caused_by || !finding.fix.empty()) {
            continue;
        }
        for (const Remedy& remedy : finding.remedies) {
            append(finding.fix, fixer.steps(remedy, finding));
        }
    }
    // What follows from a cause is mended with it.
    for (Finding& effect : findings) {
        if (const Finding* cause = cause_of(effect, findings)) {
            effect.fix = cause->fix;
        }
    }
}

} // namespace

void add_fixes(const Context& context, const Machine& machine, Findings& findings) {
    fix_each(Fixer(context, machine, false), findings);
}

void aim_fixes_at_target(const Context& context, const Machine& machine, Findings& findings) {
    for (Finding& finding : findings) {
        finding.fix.clear();
    }
    fix_each(Fixer(context, machine, true), findings);
}

} // namespace cudacheck
