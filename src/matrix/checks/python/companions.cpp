#include "matrix/checks/severity.hpp"
#include "matrix/checks/software_checks.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "cudacheck/tables/libraries.hpp"
#include "matrix/checks/labels.hpp"
#include "matrix/checks/replan.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using namespace checks;

struct Mismatch {
    Severity severity = Severity::Error;
    std::string evidence;
};

bool is_among(const std::optional<Constraint>& releases, const Package& package) {
    return releases && releases->allows(package.version);
}

bool accepts_torch(const Constraint& accepted, const InstalledFramework& torch, const Situation& situation) {
    const Package* package = situation.machine.package(torch.distribution);
    if (package == nullptr || package->installer == PythonManager::Conda) {
        return accepted.allows(*torch.version);
    }
    // The default index strips the build's tag from the version that pip sees.
    const FrameworkBuild* row = table_build(torch, situation.machine.system, situation.tables);
    return accepted.allows(*torch.version, package->build) ||
           ((row == nullptr || row->is_default) && accepted.allows(*torch.version, ""));
}

/// Compiled code is tied to PyTorch's minor release; another patch release of it usually serves. With the stable ABI,
/// so does any later release.
std::optional<Mismatch> release_mismatch(const Constraint& accepted, const std::string& who, bool has_stable_abi,
                                         const InstalledFramework& torch, const Situation& situation) {
    if (!torch.version || accepts_torch(accepted, torch, situation)) {
        return std::nullopt;
    }
    const bool loads = any_of(accepted.clauses(), [&](const Constraint::Clause& clause) {
        return clause.comparison != Constraint::Operator::Below &&
               (clause.version.series() == torch.version->series() ||
                (has_stable_abi && clause.version < *torch.version));
    });
    return Mismatch{
        loads ? Severity::Warning : Severity::Error,
        fmt::format("{} requires torch{}, so {}.", who, accepted.str(),
                    loads ? "the next install may replace one of them" : "its compiled code will not load")};
}

/// For a package that does not say which PyTorch it requires, as in a pasted list.
std::optional<Mismatch> table_mismatch(const Package& package, const Dependency* expected, bool has_stable_abi,
                                       const InstalledFramework& torch) {
    if (expected == nullptr || expected->constraint.empty() || package.version.is_prerelease()) {
        return std::nullopt;
    }
    const Version& version = expected->constraint.clauses().front().version;
    if (version.series() == package.version.series() || expected->constraint.allows(package.version) ||
        (package.version < version && has_stable_abi)) {
        return std::nullopt;
    }
    return Mismatch{Severity::Error,
                    fmt::format("{} goes with {} {}; the compiled code of another release will not load.", label(torch),
                                package.name, version.str())};
}

std::optional<Mismatch> build_mismatch(const Package& package, bool needs_cuda_minor, const InstalledFramework& torch) {
    if (!torch.cuda) {
        return std::nullopt;
    }
    if (!package.cuda && contains(package.build, "cpu")) {
        return Mismatch{Severity::Warning,
                        fmt::format("{} is a CPU build, so its own operators will fail on the GPU.", label(package))};
    }
    if (contains(package.build, "rocm")) {
        return Mismatch{Severity::Error,
                        fmt::format("{} is built for AMD's ROCm, and needs a PyTorch for that.", label(package))};
    }
    if (!package.cuda) {
        return std::nullopt;
    }
    const std::size_t parts = needs_cuda_minor && package.cuda->size() > 1 && torch.cuda->size() > 1 ? 2 : 1;
    if (package.cuda->prefix(parts) == torch.cuda->prefix(parts)) {
        return std::nullopt;
    }
    return Mismatch{Severity::Error,
                    fmt::format("{} was built with CUDA {} and PyTorch with CUDA {}, so it will refuse to load.",
                                package.name, package.cuda->str(), torch.cuda->str())};
}

Remedy mend_companion(const Package& package, const FrameworkBuild* row, const Dependency* expected) {
    if (row == nullptr || expected == nullptr) {
        return remedy::Advice{
            fmt::format("Reinstall {} together with PyTorch, from the same source, or remove it.", package.name)};
    }
    return remedy::ChangePackages{.remove = {package.name}, .install = {*expected}, .index = row->index};
}

/// Every build of a release goes with the same companions, so a list need not show which one it is.
const Dependency* companion_of_release(const InstalledFramework& torch, std::string_view name, const Tables& tables) {
    const FrameworkBuild* any = find_first(framework_table(tables, pytorch_of(tables)).builds,
                                           [&](const FrameworkBuild& build) { return build.version == torch.version; });
    return any != nullptr && torch.stock_wheel ? find_named(any->companions, name) : nullptr;
}

void check_companion(const Situation& situation, const InstalledFramework& torch, const Package& package,
                     Findings& findings) {
    const CompanionRule* rule = find_named(situation.tables.get<LibraryTable>().companions, package.name);
    const bool has_stable_abi = rule != nullptr && is_among(rule->stable_abi, package);
    const bool needs_cuda_minor = rule != nullptr && is_among(rule->needs_cuda_minor, package);
    const FrameworkBuild* row = torch.cuda ? table_build(torch, situation.machine.system, situation.tables) : nullptr;
    const Dependency* expected = row != nullptr ? find_named(row->companions, package.name)
                                                : companion_of_release(torch, package.name, situation.tables);
    const Dependency* pin = find_named(package.dependencies, "torch");
    auto mismatch = pin != nullptr ? release_mismatch(pin->constraint, label(package), has_stable_abi, torch, situation)
                                   : table_mismatch(package, expected, has_stable_abi, torch);
    if (auto other = build_mismatch(package, needs_cuda_minor, torch);
        other && (!mismatch || other->severity < mismatch->severity)) {
        mismatch = std::move(other);
    }
    if (mismatch) {
        Finding finding =
            framework_finding(situation, torch, FindingId::FrameworkPackageMismatch,
                              fmt::format("{} does not match {}", label(package), label(torch)), {mismatch->evidence});
        finding.subject = {FindingSubject::Kind::Package, package.name};
        finding.severity = at_most(mismatch->severity, finding.severity);
        finding.remedies = {mend_companion(package, row, expected)};
        findings.push_back(std::move(finding));
    }
}

std::optional<Mismatch> cuda_mismatch(const InstalledFramework& extension, const FrameworkBuild* row,
                                      const InstalledFramework& torch) {
    if (!extension.cuda || !torch.cuda) {
        return std::nullopt;
    }
    if (extension.cuda->major() != torch.cuda->major()) {
        return Mismatch{
            Severity::Error,
            fmt::format("It was built with CUDA {} and PyTorch with CUDA {}, so its compiled code will not load.",
                        extension.cuda->str(), torch.cuda->str())};
    }
    if (row != nullptr && !accepts_cuda(*row, *torch.cuda)) {
        return Mismatch{
            Severity::Warning,
            fmt::format("It has no code for PyTorch's CUDA {}, so its GPU functions may fail.", torch.cuda->str())};
    }
    return std::nullopt;
}

void check_extension(const Situation& situation, const InstalledFramework& torch, const InstalledFramework& extension,
                     Findings& findings) {
    const FrameworkBuild* row = table_build(extension, situation.machine.system, situation.tables);
    const Package* package = situation.machine.package(extension.distribution);
    const Dependency* pin = package != nullptr ? find_named(package->dependencies, "torch") : nullptr;
    const Constraint accepted = pin != nullptr ? pin->constraint : row != nullptr ? row->torch : Constraint();
    auto mismatch = release_mismatch(accepted, label(extension), false, torch, situation);
    if (auto other = cuda_mismatch(extension, row, torch);
        other && (!mismatch || other->severity < mismatch->severity)) {
        mismatch = std::move(other);
    }
    if (mismatch) {
        findings.push_back(framework_finding(situation, extension, FindingId::FrameworkPackageMismatch,
                                             fmt::format("{} does not match {}", label(extension), label(torch)),
                                             {mismatch->evidence}));
        findings.back().subject = {FindingSubject::Kind::Package, extension.distribution};
        if (mismatch->severity != Severity::Error) {
            findings.back().severity = mismatch->severity;
            findings.back().remedies = {remedy::Advice{
                fmt::format("If it fails, get a pair that match: `cudacheck plan --framework {} --upgrade`.",
                            extension.framework.name())}};
        }
    }
}

} // namespace

void check_pytorch_companions(const Situation& situation, Findings& findings) {
    const Machine& machine = situation.machine;
    const InstalledFramework* torch = machine.pytorch();
    for (const std::string_view name : {"torchvision", "torchaudio"}) {
        if (const Package* package = machine.package(name); package != nullptr && torch != nullptr) {
            check_companion(situation, *torch, *package, findings);
        }
    }
    for (const InstalledFramework& extension : machine.frameworks) {
        if (extension.framework.extends_pytorch() && torch != nullptr) {
            check_extension(situation, *torch, extension, findings);
        } else if (extension.framework.extends_pytorch() && machine.frameworks.complete) {
            findings.push_back(framework_finding(situation, extension, FindingId::FrameworkPackageMismatch,
                                                 fmt::format("{} is installed without PyTorch", label(extension)),
                                                 {"It runs inside PyTorch, and cannot be imported alone."}));
        }
    }
}

} // namespace cudacheck
