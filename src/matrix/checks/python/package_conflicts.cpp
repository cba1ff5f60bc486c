#include "matrix/checks/severity.hpp"
#include "matrix/checks/software_checks.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/shared_wheels.hpp"
#include "matrix/checks/labels.hpp"
#include "matrix/checks/replan.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using namespace checks;
using Libraries = Package::Libraries;

Finding conflict(const Situation& situation, const InstalledFramework& installed, std::string summary,
                 std::string evidence) {
    return framework_finding(situation, installed, FindingId::FrameworkPackageMismatch, std::move(summary),
                             {std::move(evidence)});
}

std::vector<std::string> names_in(const std::vector<const Package*>& packages) {
    std::vector<std::string> names;
    names.reserve(packages.size());
    for (const Package* package : packages) {
        names.push_back(package->name);
    }
    return names;
}

void check_numpy(const Situation& situation, const InstalledFramework& installed, Findings& findings) {
    const Machine& machine = situation.machine;
    const Package* numpy = machine.package("numpy");
    const Package* package = machine.package(installed.distribution);
    const FrameworkBuild* row = table_build(installed, machine.system, situation.tables);
    const Dependency* pin = package != nullptr ? find_named(package->dependencies, "numpy") : nullptr;
    // Releases from before numpy 2 could not know to exclude it.
    Constraint accepted = row != nullptr ? row->numpy : Constraint();
    if (pin != nullptr && numpy != nullptr && !pin->constraint.allows(numpy->version)) {
        accepted = pin->constraint;
    }
    constexpr int late_minor = 99;
    if (numpy == nullptr || accepted.allows(numpy->version) ||
        accepted.allows({numpy->version.major(), 0, late_minor}) ||
        accepted.allows({numpy->version.major(), late_minor})) {
        return;
    }
    const bool is_torch = installed.framework.is_pytorch();
    Finding finding =
        conflict(situation, installed, fmt::format("{} does not work with {}", label(installed), label(*numpy)),
                 fmt::format("It needs numpy{}, and {}.", accepted.str(),
                             is_torch ? "will fail to convert between tensors and arrays" : "will fail on import"));
    finding.severity = is_torch ? Severity::Warning : finding.severity;
    finding.remedies = {remedy::ChangePackages{.install = {{"numpy", accepted}}}};
    for (const Package& other : machine.packages) {
        const Dependency* need = find_named(other.dependencies, "numpy");
        if (need != nullptr && !need->constraint.with(accepted).is_satisfiable()) {
            finding.evidence.push_back(
                fmt::format("{} requires {}, so no release serves both.", label(other), need->str()));
            finding.remedies = {remedy::Advice{
                fmt::format("Take an older {}, or a newer {} with `cudacheck plan --framework {} --upgrade`",
                            other.name, installed.framework.title(), installed.framework.name())}};
            break;
        }
    }
    findings.push_back(std::move(finding));
}

void check_plugins(const Situation& situation, const InstalledFramework& installed, Findings& findings) {
    const Machine& machine = situation.machine;
    const FrameworkRow& row = installed.framework.row();
    const Package* core = machine.package(row.plugins->core);
    const Package* front = machine.package(row.distributions.front().name);
    if (core == nullptr) {
        return;
    }
    const Package* stray = find_first(machine.packages, [&](const Package& package) {
        return package.name.starts_with(row.plugins->cuda) && package.version.prefix(3) != core->version.prefix(3);
    });
    const bool refuses_core =
        front != nullptr &&
        (core->version.prefix(3) > front->version.prefix(3) || any_of(front->dependencies, [&](const Dependency& one) {
             return one.name == core->name && !one.constraint.allows(core->version);
         }));
    if (refuses_core) {
        findings.push_back(
            conflict(situation, installed, fmt::format("{} does not match {}", label(*core), label(installed)),
                     fmt::format("{} checks {}'s version on import, and will stop.", row.title, core->name)));
    } else if (stray != nullptr) {
        findings.push_back(
            conflict(situation, installed, fmt::format("{} does not match {}", label(*stray), label(*core)),
                     fmt::format("{} needs a CUDA plugin of {}'s own version, and will fail or run on the CPU.",
                                 row.title, core->name)));
    }
}

void check_twins(const Situation& situation, const InstalledFramework& installed, Findings& findings) {
    const Framework& framework = installed.framework;
    if (!framework.has(Trait::DistributionsClash)) {
        return;
    }
    std::vector<const Package*> twins;
    for (const Package& package : situation.machine.packages) {
        if (package.installer != PythonManager::Conda && framework.is_provided_by(package.name)) {
            twins.push_back(&package);
        }
    }
    const Package* own = situation.machine.package(installed.distribution);
    if (twins.size() < 2 || own == nullptr || installed.backend == Backend::Other) {
        return;
    }
    const bool is_hidden = installed.backend == Backend::Cpu || own->libraries == Libraries::Overwritten;
    Finding finding =
        conflict(situation, installed, fmt::format("{} are installed together", join_prose(names_in(twins))),
                 is_hidden ? "They share one folder, and the GPU package's files have been overwritten."
                           : "They share one folder, so the one installed last overwrites the other.");
    const bool may_work = own->libraries == Libraries::Intact || (!is_hidden && !framework.has(Trait::ClashIsFatal) &&
                                                                  !is_requested(situation.needs, framework));
    if (may_work) {
        const FrameworkBuild* row = table_build(installed, situation.machine.system, situation.tables);
        finding.severity = Severity::Warning;
        finding.remedies = {remedy::ChangePackages{
            names_in(twins), {own->pin()}, row != nullptr && !row->is_default ? row->index : ""}};
    }
    findings.push_back(std::move(finding));
}

std::vector<const Package*> wheels_of(const Machine& machine, std::string_view part) {
    std::vector<const Package*> wheels;
    for (const Package& package : machine.packages) {
        if (const auto wheel = NvidiaWheel::parse(package.name); wheel && wheel->part == part && wheel->cuda_major) {
            wheels.push_back(&package);
        }
    }
    return wheels;
}

/// The first framework that loads this wheel.
const InstalledFramework* user_of(const Situation& situation, const Package& package) {
    const NvidiaWheel wheel = NvidiaWheel::parse(package.name).value_or(NvidiaWheel());
    for (const InstalledFramework* installed : cuda_frameworks(situation)) {
        const Package* own = situation.machine.package(installed->distribution);
        const bool requires_it = own != nullptr && find_named(own->dependencies, package.name) != nullptr;
        const bool loads_cudnn = !installed->framework.has(Trait::NoCudnn) && !installed->framework.extends_pytorch();
        const bool may_load = (wheel.part == "cudnn" && loads_cudnn) ||
                              (own != nullptr && find_named(own->optional_dependencies, package.name) != nullptr);
        if (requires_it || (may_load && installed->cuda && installed->cuda->major() == wheel.cuda_major)) {
            return installed;
        }
    }
    return nullptr;
}

struct Damage {
    const InstalledFramework* user = nullptr;
    const Package* wheel = nullptr;
    /// The wheels of the same part, this one among them.
    std::vector<const Package*> siblings;
};

Finding damaged_wheel(const Situation& situation, const Damage& damage) {
    const Package& wheel = *damage.wheel;
    const bool is_gone = wheel.libraries == Libraries::Missing;
    const bool by_older =
        wheel.libraries == Libraries::Overwritten &&
        any_of(damage.siblings, [&](const Package* other) { return other->version.series() < wheel.version.series(); });
    Finding finding = conflict(situation, *damage.user,
                               damage.siblings.size() == 1
                                   ? fmt::format("the files of {} are {}", wheel.name, is_gone ? "gone" : "not its own")
                                   : fmt::format("{} are installed together", join_prose(names_in(damage.siblings))),
                               fmt::format("Builds of it for different CUDA versions share their files, so installing "
                                           "or removing one damages the other. {} loads those of {}, which {}.",
                                           label(*damage.user), wheel.name,
                                           is_gone                                     ? "are missing"
                                           : wheel.libraries == Libraries::Overwritten ? "were overwritten"
                                                                                       : "may have been overwritten"));
    finding.subject = {FindingSubject::Kind::Package, wheel.name};
    finding.severity = is_gone || by_older ? finding.severity : Severity::Warning;
    finding.remedies = {remedy::ChangePackages{names_in(damage.siblings), {wheel.pin()}}};
    for (const Package* sibling : damage.siblings) {
        const InstalledFramework* rival = sibling != &wheel ? user_of(situation, *sibling) : nullptr;
        if (rival != nullptr && rival != damage.user) {
            finding.severity = framework_severity(situation, *damage.user);
            finding.evidence.push_back(
                fmt::format("{} needs {}. To keep both builds, give each an environment of its own.", label(*rival),
                            sibling->name));
            remedy::Replan both = replan_framework(situation, damage.user->framework);
            if (both.request.needs.find(rival->framework) == nullptr) {
                append(both.request.needs.frameworks,
                       replan_framework(situation, rival->framework).request.needs.frameworks);
            }
            finding.remedies = {both};
        }
    }
    return finding;
}

void check_shared_wheels(const Situation& situation, std::string_view part, Findings& findings) {
    const std::vector<const Package*> wheels = wheels_of(situation.machine, part);
    for (const Package* wheel : wheels) {
        // cuDNN's files are named by its own major, so cuDNN 8 and 9 leave each other's libraries alone.
        const bool may_clash = wheel->libraries == Libraries::Unknown && any_of(wheels, [&](const Package* other) {
                                   return other != wheel && other->version.major() == wheel->version.major() &&
                                          other->libraries != Libraries::Overwritten;
                               });
        const bool is_damaged = may_clash || wheel->libraries == Libraries::Missing ||
                                (wheel->libraries == Libraries::Overwritten && wheels.size() > 1);
        if (const InstalledFramework* user = is_damaged ? user_of(situation, *wheel) : nullptr) {
            findings.push_back(damaged_wheel(situation, {user, wheel, wheels}));
            return;
        }
    }
}

} // namespace

void check_package_conflicts(const Situation& situation, Findings& findings) {
    for (const InstalledFramework& installed : situation.machine.frameworks) {
        check_twins(situation, installed, findings);
        if (installed.backend != Backend::Cuda && !is_requested(situation.needs, installed.framework)) {
            continue;
        }
        if (!installed.framework.extends_pytorch()) {
            check_numpy(situation, installed, findings);
        }
        if (installed.framework.row().plugins) {
            check_plugins(situation, installed, findings);
        }
    }
    for (const std::string_view part : shared_wheel_parts) {
        check_shared_wheels(situation, part, findings);
    }
}

} // namespace cudacheck
