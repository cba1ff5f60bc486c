#include "cudacheck/core/lists.hpp"
#include "cudacheck/detector/paste.hpp"
#include "cudacheck/matrix/symptoms.hpp"
#include "cudacheck/tables/finding_pages.hpp"
#include "rungs.hpp"

#include <fmt/core.h>

namespace cudacheck::ladder {
namespace {

using Kind = Rung::Kind;

Area area_of(Kind kind) {
    constexpr std::array areas{Area::Driver, Area::Toolkit, Area::Toolkit, Area::Cudnn, Area::Framework};
    return areas[static_cast<std::size_t>(kind)];
}

/// Whether a finding is about what the rung tried.
bool concerns(const Finding& finding, const Rung& rung) {
    switch (rung.kind) {
    case Kind::Driver:
        return !finding.framework && finding.area <= Area::Driver;
    case Kind::Toolkit:
    case Kind::Msbuild:
        return finding.area == Area::Toolkit || finding.area == Area::Compiler;
    case Kind::Cudnn:
        return finding.area == Area::Cudnn && finding.id != FindingId::CudnnMissing;
    case Kind::Framework:
        return finding.framework == rung.framework || (finding.area == Area::Framework && !finding.framework);
    }
    return false;
}

Needs needs_of(const Rung& rung, const Needs& asked) {
    Needs needs{.toolkit = area_of(rung.kind) == Area::Toolkit, .cudnn = rung.kind == Kind::Cudnn};
    if (rung.framework) {
        const FrameworkSpec* spec = asked.find(*rung.framework);
        needs.frameworks = {spec != nullptr ? *spec : FrameworkSpec{*rung.framework}};
    }
    return needs;
}

Finding unexplained(const Rung& rung) {
    return {.id = FindingId::VerificationFailed,
            .area = area_of(rung.kind),
            .framework = rung.framework,
            .summary = fmt::format("the {} rung failed, and no check names the cause", rung.title()),
            .evidence = {fmt::format("What happened: {}.", rung.detail)},
            .remedies = {
                remedy::Advice{"Run cudacheck verify -v for the whole output, and cudacheck doctor for warnings"}}};
}

Finding seen_directly(const Rung& rung, const Tables& tables) {
    const FindingPage& page = tables.get<FindingPageTable>().page(*rung.cause);
    return {.id = page.id,
            .area = page.area,
            .summary = page.summary,
            .evidence = {fmt::format("What happened: {}.", rung.detail)},
            .remedies = {remedy::Advice{page.fixes.front()}}};
}

Findings causes_of(const Workbench& bench, Machine machine, const Needs& asked, const Rung& rung) {
    const Needs needs = needs_of(rung, asked);
    machine.symptoms = find_symptoms(rung.output, bench.tables);
    Findings findings = check_with_symptoms({machine, needs, bench.tables, bench.host.today()});
    if (rung.kind == Kind::Msbuild) {
        for (Finding& finding : findings) {
            finding.severity = finding.id == FindingId::VsIntegrationMissing ? Severity::Error : finding.severity;
        }
    }
    std::erase_if(findings, [&](const Finding& finding) {
        return finding.severity != Severity::Error || finding.undecided ||
               (finding.witness > Witness::Likely && !concerns(finding, rung));
    });
    if (findings.empty()) {
        findings.push_back(rung.cause ? seen_directly(rung, bench.tables) : unexplained(rung));
    }
    return findings;
}

Finding only_found(const Machine& machine, const Rung& rung) {
    const bool is_pythons = machine.python.is_present() && !machine.python->was_chosen();
    return {.id = FindingId::ProbeFailed,
            .severity = Severity::Warning,
            .area = area_of(rung.kind),
            .summary = "what nobody chose was not tried",
            .evidence = {fmt::format("{}: {}.", rung.title(), rung.detail)},
            .remedies = {remedy::Advice{
                is_pythons ? fmt::format("If you trust it, run `cudacheck verify --python {}`", machine.python->prefix)
                           : "If you trust it, put it on PATH or name its folder with CUDA_HOME"}},
            .undecided = true};
}

/// A rung that ran says more about its own subject than any probe. It does not stand in for a probe that hung.
bool is_settled(const Finding& finding, const std::vector<Rung>& rungs) {
    const auto compiled = [](const Rung& rung) {
        return rung.kind == Kind::Toolkit && rung.outcome == Rung::Outcome::Partial;
    };
    if ((finding.area == Area::Toolkit || finding.area == Area::Compiler) && any_of(rungs, compiled)) {
        return true;
    }
    const bool is_wide = finding.area <= Area::Driver || (finding.area == Area::Framework && !finding.framework);
    return any_of(rungs, [&](const Rung& rung) {
        const bool has_no_gpu = rung.kind == Kind::Driver && rung.outcome == Rung::Outcome::Skipped && !rung.cause;
        return concerns(finding, rung) && (rung.outcome == Rung::Outcome::Failed || has_no_gpu ||
                                           (rung.outcome == Rung::Outcome::Passed && !is_wide));
    });
}

} // namespace

Findings open_questions(const Site& site, const std::vector<Rung>& rungs) {
    const Workbench& bench = site.bench;
    Findings findings = check_with_symptoms({site.machine, site.options.needs, bench.tables, bench.host.today()});
    std::erase_if(findings, [&](const Finding& finding) {
        // The rungs import only a part of what is installed.
        const bool is_broken = finding.severity == Severity::Error &&
                               (finding.id == FindingId::PythonBroken || finding.id == FindingId::PackageDamaged);
        return !is_broken && (!finding.undecided || is_settled(finding, rungs));
    });
    const auto was_not_run = [](const Rung& rung) {
        return rung.outcome == Rung::Outcome::Skipped && rung.cause == FindingId::ProbeFailed;
    };
    if (const auto last = std::find_if(rungs.rbegin(), rungs.rend(), was_not_run); last != rungs.rend()) {
        findings.push_back(only_found(site.machine, *last));
    }
    return findings;
}

Findings causes_of_failure(const Workbench& bench, const Machine& machine, const Needs& needs,
                           const std::vector<Rung>& rungs) {
    Findings all;
    for (const Rung& rung : rungs) {
        for (Finding& finding :
             rung.outcome == Rung::Outcome::Failed ? causes_of(bench, machine, needs, rung) : Findings()) {
            if (!any_of(all, [&](const Finding& other) {
                    return other.id == finding.id && other.summary == finding.summary;
                })) {
                all.push_back(std::move(finding));
            }
        }
    }
    return all;
}

} // namespace cudacheck::ladder
