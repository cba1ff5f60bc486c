#include "cudacheck/app/public_diagnosis.hpp"

#include "app/fixes.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/shell/withheld.hpp"
#include "cudacheck/snapshot/redactor.hpp"

namespace cudacheck {
namespace {

/// So that a path below the home folder still gives a command. `redact_fix` catches the names in other remedies.
void redact_remedy(Remedy& remedy, Redactor& redactor) {
    if (auto* set = std::get_if<remedy::SetVariable>(&remedy)) {
        set->value = redactor.name(set->value);
    } else if (auto* use = std::get_if<remedy::UseCompiler>(&remedy)) {
        use->compiler.path = redactor.name(use->compiler.path);
    } else if (auto* edit = std::get_if<remedy::EditSearchPath>(&remedy)) {
        for (std::vector<std::string>* folders : {&edit->prepend, &edit->remove}) {
            for (std::string& folder : *folders) {
                folder = redactor.name(folder);
            }
        }
    }
}

void redact_fix(Steps& steps, const System& system, Redactor& redactor) {
    steps = shell::without_commands(std::move(steps), system,
                                    [&](std::string_view command) { return redactor.reveals(command); });
    for (Step& step : steps) {
        step.title = redactor.sentence(step.title);
        step.note = redactor.sentence(step.note);
    }
}

} // namespace

Diagnosis public_diagnosis(const Context& context, Diagnosis diagnosis) {
    Redactor redactor(diagnosis.machine, context.host, context.tables);
    diagnosis.machine = redactor.facts(std::move(diagnosis.machine));
    for (Finding& finding : diagnosis.findings) {
        for (Remedy& remedy : finding.remedies) {
            redact_remedy(remedy, redactor);
        }
        finding.fix.clear();
    }
    if (diagnosis.for_target) {
        aim_fixes_at_target(context, diagnosis.machine, diagnosis.findings);
    } else {
        add_fixes(context, diagnosis.machine, diagnosis.findings);
    }
    for (Finding& finding : diagnosis.findings) {
        redact_fix(finding.fix, diagnosis.machine.system, redactor);
        finding.summary = redactor.sentence(finding.summary);
        for (std::string& sentence : finding.evidence) {
            sentence = redactor.sentence(sentence);
        }
        if (redactor.reveals(finding.tell)) {
            finding.tell.clear();
        }
    }
    for (RequirementResult& result : diagnosis.requirements) {
        result.found = redactor.sentence(result.found);
    }
    return diagnosis;
}

} // namespace cudacheck
