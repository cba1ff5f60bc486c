#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/drivers.hpp"
#include "cudacheck/tables/frameworks.hpp"
#include "cudacheck/tables/gpus.hpp"
#include "cudacheck/tables/toolkits.hpp"
#include "matrix/checks/driver/checks.hpp"
#include "matrix/checks/driver/state.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using namespace driver_state;
using enum FindingId;

constexpr int days_until_outdated = 120;

void check_apt_key(const Machine& machine, Findings& findings) {
    const auto& lists = machine.system.outdated_apt_lists;
    if (!lists.empty()) {
        findings.push_back({.id = AptKeyOutdated,
                            .severity = Severity::Warning,
                            .area = Area::System,
                            .summary = "apt lacks NVIDIA's current signing key",
                            .evidence = {fmt::format(
                                "NVIDIA changed its repositories' key in 2022, so `apt update` refuses the one in {}.",
                                join_prose(lists))},
                            .remedies = {remedy::RefreshAptKey{lists}}});
    }
}

void check_mixed_drivers(const Machine& machine, Findings& findings) {
    const Driver& driver = machine.driver;
    if (!driver.runfile_installed || driver.packages.empty() || !machine.system.owns_modules()) {
        return;
    }
    Finding finding =
        driver_error(MixedInstallMethods, "the driver is installed both by a runfile and from packages",
                     {fmt::format("/usr/bin/nvidia-uninstall is there beside the package {}.", driver.packages.front()),
                      "They overwrite each other's files, so an update of either can break the driver."},
                     // The uninstaller takes the packages' files of the same names with it.
                     {remedy::RemoveDriver{Origin::Runfile}, remedy::RepairDriver{DriverRepair::Reinstall}});
    if (driver.origin == Origin::Runfile) {
        // Without the runfile's modules these packages would be no driver at all.
        finding.remedies = {
            remedy::Advice{fmt::format("Remove {}, then run the driver's runfile again", join_prose(driver.packages))}};
    }
    finding.severity = Severity::Warning;
    findings.push_back(finding);
}

void check_end_of_life(const Situation& situation, Findings& findings) {
    const Machine& machine = situation.machine;
    if (!machine.driver.version.is_present() || machine.gpus.is_known_empty() || machine.system.jetson.is_present()) {
        return;
    }
    const DriverBranch* branch = situation.tables.get<DriverTable>().branch_of(*machine.driver.version);
    if (branch == nullptr || !branch->end_of_life || *branch->end_of_life >= situation.today) {
        return;
    }
    Finding finding = driver_error(
        DriverEndOfLife, fmt::format("driver branch R{} gets no more fixes", branch->number),
        {fmt::format("Its support ended on {}. It keeps working.", branch->end_of_life->str())},
        {remedy::Advice{"To see whether a newer branch suits this machine, run `cudacheck plan --upgrade-driver`"}});
    finding.severity = Severity::Note;
    findings.push_back(finding);
}

/// What the machine has that is newer than all that the tables know of its kind.
std::vector<std::string> newer_than_tables(const Machine& machine, const Tables& tables) {
    std::vector<std::string> newer;
    if (machine.driver.version.is_present() && tables.get<DriverTable>().is_newer_than_table(*machine.driver.version)) {
        newer.push_back(driver_name(machine));
    }
    for (const Gpu& gpu : machine.gpus) {
        if (gpu.capability && tables.get<ArchitectureTable>().find(*gpu.capability) == nullptr) {
            add_once(newer, "compute capability " + gpu.capability->str());
        }
    }
    for (const Toolkit& toolkit : machine.toolkits) {
        if (toolkit.version && toolkit.version->series() > tables.get<ToolkitTable>().series.back().cuda) {
            add_once(newer, "CUDA " + toolkit.version->series().str());
        }
    }
    for (const InstalledFramework& installed : machine.frameworks) {
        if (!installed.version || installed.backend != Backend::Cuda) {
            continue;
        }
        const auto& builds = framework_table(tables, installed.framework).builds;
        if (!builds.empty() && installed.version->series() > builds.back().version.series()) {
            newer.push_back(fmt::format("{} {}", installed.framework.title(), installed.version->str()));
        }
    }
    return newer;
}

void check_tables(const Situation& situation, Findings& findings) {
    const Date updated = situation.tables.updated();
    const auto newer = newer_than_tables(situation.machine, situation.tables);
    const int age = situation.today.days_since_1970 - updated.days_since_1970;
    if (newer.empty() && age <= days_until_outdated) {
        return;
    }
    const std::string evidence =
        newer.empty()
            ? fmt::format("They are {} days old, and know no release since {}.", age, updated.str())
            : fmt::format("They date from {} and do not know {}, so only the general rules were applied there.",
                          updated.str(), join_prose(newer, "or"));
    findings.push_back({.id = TablesOutdated,
                        .severity = Severity::Note,
                        .area = Area::System,
                        .summary = "cudacheck's tables are out of date",
                        .evidence = {evidence},
                        .remedies = {remedy::UpdateTables{}}});
}

} // namespace

void check_maintenance(const Situation& situation, Findings& findings) {
    check_apt_key(situation.machine, findings);
    check_mixed_drivers(situation.machine, findings);
    check_end_of_life(situation, findings);
    check_tables(situation, findings);
}

} // namespace cudacheck
