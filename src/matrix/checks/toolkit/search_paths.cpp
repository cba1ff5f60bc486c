#include "matrix/checks/severity.hpp"
#include "matrix/checks/software_checks.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "matrix/checks/labels.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using namespace checks;

bool differ(const Toolkit& left, const Toolkit& right) {
    return left.version && right.version && left.version->series() != right.version->series();
}

bool works(const Situation& situation, const Toolkit& toolkit) {
    const Tables& tables = situation.tables;
    return has_compiler(toolkit) &&
           driver_runs(driver_reach(situation.machine, tables), *toolkit.version, tables) != DriverFit::TooOld &&
           all_of(distinct_gpus(situation.machine), [&](const Gpu* gpu) {
               const Support support = toolkit_supports(toolkit, *gpu->capability, tables);
               return support == Support::Supported || support == Support::Unknown;
           });
}

/// The variables that lead builds or programs to `other` in place of the active toolkit.
std::vector<std::string> rival_variables(const Toolkit& active, const Toolkit& other) {
    std::vector<std::string> variables = other.named_by;
    // Later entries of PATH lose, and libraries of another major have other names and hide nothing.
    const bool hides_libraries = !has(active.named_by, "LD_LIBRARY_PATH") &&
                                 (other.version->major() == active.version->major() || active.loadable.is(false));
    std::erase_if(variables, [&](const std::string& name) {
        return name == "PATH" || (name == "LD_LIBRARY_PATH" &&
                                  (!hides_libraries || other.origin == Origin::Conda || !has_compiler(other)));
    });
    return variables;
}

std::vector<Remedy> point_at(const Toolkit& toolkit, const std::vector<std::string>& variables) {
    std::vector<Remedy> remedies;
    for (const std::string& name : variables) {
        if (name == "PATH") {
            remedies.emplace_back(remedy::EditSearchPath{name, {parent_path(toolkit.nvcc)}, {}, true});
        } else if (name != "LD_LIBRARY_PATH") {
            remedies.emplace_back(remedy::SetVariable{name, name == "CUDACXX" ? toolkit.nvcc : toolkit.path, true});
        } else if (!toolkit.library_folder.empty()) {
            remedies.emplace_back(remedy::EditSearchPath{name, {toolkit.library_folder}, {}, true});
        }
    }
    return remedies;
}

std::vector<Remedy> agree(const Situation& situation, const Toolkit& active, const Toolkit& other,
                          const std::vector<std::string>& variables) {
    const bool other_is_meant =
        works(situation, other) && !other.nvcc.empty() &&
        (!works(situation, active) || (active.origin == Origin::DistributionPackage && other.version > active.version));
    std::vector<Remedy> remedies = other_is_meant ? point_at(other, {"PATH"}) : point_at(active, variables);
    if (active.origin == Origin::Module || other.origin == Origin::Module) {
        return {remedy::Advice{"Keep one CUDA module loaded: `module list` shows them."}};
    }
    if (remedies.empty() || active.nvcc.empty()) {
        return {remedy::Advice{fmt::format("Make PATH and {} name the same toolkit.", join_prose(variables))}};
    }
    // A setting for one conda environment does not belong in every later terminal.
    if (active.origin == Origin::Conda && !other_is_meant) {
        return {remedy::Advice{fmt::format("While this conda environment is active, point {} at {}.",
                                           join_prose(variables), active.path)}};
    }
    return remedies;
}

void check_conflict(const Situation& situation, const Toolkit& active, const Toolkit& other, Findings& findings) {
    const std::vector<std::string> variables = rival_variables(active, other);
    if (variables.empty()) {
        return;
    }
    findings.push_back(
        {.id = FindingId::ToolkitConflict,
         .severity = Severity::Warning,
         .area = Area::Toolkit,
         .summary = fmt::format("nvcc on PATH is {}, but {} {} to {}", label(active), join_prose(variables),
                                variables.size() == 1 ? "leads" : "lead", label(other)),
         .evidence = {fmt::format("They are {} and {}.", located_label(active), located_label(other)),
                      "Build tools differ in which they follow, so a build can mix the compiler of one with the "
                      "headers or libraries of the other."},
         .remedies = agree(situation, active, other, variables),
         .places =
             std::vector{place_of(situation.machine.toolkits, active), place_of(situation.machine.toolkits, other)}});
}

/// The distribution's toolkit lies in every default search path, so it gets into builds meant for another.
void check_mixed(const Situation& situation, Findings& findings) {
    const Inventory<Toolkit>& toolkits = situation.machine.toolkits;
    const Toolkit* packaged = find_first(toolkits, [](const Toolkit& toolkit) {
        return toolkit.origin == Origin::DistributionPackage && has_compiler(toolkit);
    });
    const Toolkit* other = nullptr;
    for (const Toolkit& toolkit : toolkits) {
        const bool is_nvidias = toolkit.origin == Origin::NvidiaPackage || toolkit.origin == Origin::Runfile;
        if (packaged != nullptr && is_nvidias && has_compiler(toolkit) && differ(toolkit, *packaged) &&
            (other == nullptr || toolkit.version > other->version)) {
            other = &toolkit;
        }
    }
    if (other == nullptr) {
        return;
    }
    const bool hides_newer = packaged->active && other->version > packaged->version && works(situation, *other);
    findings.push_back(
        {.id = FindingId::MixedInstallMethods,
         .severity = hides_newer ? Severity::Warning : Severity::Note,
         .area = Area::Toolkit,
         .summary = fmt::format("the distribution's {} {} NVIDIA's {}", label(*packaged),
                                hides_newer ? "hides" : "is installed beside", label(*other)),
         .evidence = {fmt::format("They are {} and {}.", located_label(*packaged), located_label(*other)),
                      hides_newer ? "Builds that call nvcc get the older one."
                                  : "Build tools that search the system's folders first can pick up the "
                                    "distribution's headers and libraries."},
         .remedies = hides_newer ? point_at(*other, {"PATH"})
                                 : std::vector<Remedy>{remedy::Advice{
                                       "If builds pick up the wrong one, remove the toolkit that you do not use."}},
         .places = std::vector{place_of(toolkits, *packaged)}});
}

Remedy mend_entry(const MissingPathEntry& missing) {
    if (!missing.is_whole_value) {
        remedy::EditSearchPath edit{.variable = missing.variable, .remove = {missing.entry}};
        if (!missing.likely.empty()) {
            edit.prepend = {missing.likely};
        }
        return edit;
    }
    if (missing.likely.empty()) {
        return remedy::UnsetVariable{missing.variable};
    }
    return remedy::SetVariable{missing.variable, missing.likely};
}

void check_entry(const Situation& situation, const MissingPathEntry& missing, Findings& findings) {
    // Container images list folders that only their larger variants have.
    const bool is_harmless = missing.likely.empty() && (situation.machine.system.container || !missing.is_whole_value);
    Finding finding{.id = FindingId::PathEntryMissing,
                    .severity = is_harmless ? Severity::Note : Severity::Warning,
                    .area = Area::Toolkit,
                    .summary = fmt::format("{} names {}, which does not exist", missing.variable, missing.entry),
                    .evidence = {missing.is_whole_value ? "Builds that follow this variable will fail."
                                                        : "Nothing will be found through this entry."},
                    .remedies = {mend_entry(missing)}};
    if (!missing.likely.empty()) {
        finding.evidence.push_back(fmt::format("{} exists, and was probably meant.", missing.likely));
    }
    findings.push_back(std::move(finding));
}

} // namespace

void check_toolkit_paths(const Situation& situation, Findings& findings) {
    const Toolkit* active = situation.machine.active_toolkit();
    for (const Toolkit& other : situation.machine.toolkits) {
        if (active != nullptr && differ(*active, other)) {
            check_conflict(situation, *active, other, findings);
        }
    }
    check_mixed(situation, findings);
    for (const MissingPathEntry& missing : situation.machine.missing_path_entries) {
        check_entry(situation, missing, findings);
    }
}

} // namespace cudacheck
