#include "cudacheck/core/lists.hpp"
#include "cudacheck/matrix/rules/rules.hpp"
#include "cudacheck/tables/gpus.hpp"
#include "matrix/checks/driver/checks.hpp"
#include "matrix/checks/driver/state.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using namespace driver_state;
using enum FindingId;
using MessageKind = KernelMessage::Kind;

/// A way in which a driver cannot serve a GPU.
struct Misfit {
    FindingId id;
    /// The line with which the kernel's log tells of it.
    MessageKind message;
};

constexpr Misfit misfits[] = {{DriverDroppedGpu, MessageKind::GpuDropped},
                              {DriverNeedsOpenModules, MessageKind::NeedsOpen},
                              {DriverNeedsProprietaryModules, MessageKind::NeedsProprietary},
                              {DriverTooOldForGpu, MessageKind::GpuUnknown}};

/// The tables' first branch is only a guide, so a driver that lists the GPU must also predate its first CUDA.
bool predates(const Machine& machine, const Gpu& gpu, const Architecture& architecture, const Tables& tables) {
    const auto cuda = driver_reach(machine, tables).cuda;
    return !gpu.listed_by_driver ||
           (cuda && architecture.first_toolkit && *cuda < architecture.first_toolkit->series());
}

/// What the tables have against this driver for this GPU, and why.
std::optional<std::pair<FindingId, std::string>> objection(const Machine& machine, const Gpu& gpu,
                                                           const Tables& tables) {
    const Driver& driver = machine.driver;
    const Architecture* architecture = gpu.capability ? tables.get<ArchitectureTable>().find(*gpu.capability) : nullptr;
    if (architecture == nullptr) {
        return std::nullopt;
    }
    const std::string family = fmt::format("It is a {} GPU ({}), which", architecture->name, gpu.capability->sm());
    const Support support =
        driver.version.is_present() ? driver_supports(*driver.version, *gpu.capability, tables) : Support::Unknown;
    if (support == Support::Dropped) {
        return {{DriverDroppedGpu,
                 fmt::format("{} drivers after R{} ignore.", family, architecture->last_driver_branch.value_or(0))}};
    }
    if (support == Support::TooOld && predates(machine, gpu, *architecture, tables)) {
        return {{DriverTooOldForGpu,
                 fmt::format("{} needs R{} or later.", family, architecture->first_driver_branch.value_or(0))}};
    }
    if (gpu.listed_by_driver || !driver.flavour.is_present() ||
        flavour_supports(*driver.flavour, *gpu.capability, tables)) {
        return std::nullopt;
    }
    if (*driver.flavour == ModuleFlavour::Open) {
        return {{DriverNeedsProprietaryModules, family + " the installed open modules do not support."}};
    }
    return {{DriverNeedsOpenModules, family + " the installed proprietary modules do not support."}};
}

std::string summary_of(FindingId id, const std::string& driver, const std::string& gpu) {
    switch (id) {
    case DriverDroppedGpu:
        return fmt::format("{} no longer supports the {}", driver, gpu);
    case DriverNeedsOpenModules:
        return fmt::format("the {} needs the driver's open kernel modules", gpu);
    case DriverNeedsProprietaryModules:
        return fmt::format("the {} needs the driver's proprietary kernel modules", gpu);
    default:
        return fmt::format("{} is too old for the {}", driver, gpu);
    }
}

void report(const Machine& machine, FindingId id, const std::string& gpu, const std::string& why, Findings& findings) {
    if (!has_finding(findings, id)) {
        findings.push_back(driver_error(id, summary_of(id, driver_name(machine), gpu), {why}, {suitable_driver()}));
    }
}

} // namespace

void check_driver_fit(const Machine& machine, const Tables& tables, Findings& findings) {
    if (cuda_works(machine) || machine.driver.version.is_absent() || machine.gpus.is_known_empty()) {
        return;
    }
    const std::size_t earlier = findings.size();
    for (const Gpu& gpu : machine.gpus) {
        if (const auto found = objection(machine, gpu, tables)) {
            report(machine, found->first, gpu.label(), found->second, findings);
        }
    }
    // The log may still hold the complaints of a driver that has since been replaced.
    for (const Misfit& misfit : misfits) {
        const KernelMessage* message = kernel_message(machine, misfit.message);
        if (message != nullptr && findings.size() == earlier && !machine.driver.answers() &&
            !machine.kernel.reboot_pending.is(true)) {
            const std::string gpu = machine.gpus.items.size() == 1 ? machine.gpus.items.front().label() : "GPU";
            report(machine, misfit.id, gpu, log_evidence(message->line), findings);
        }
    }
}

} // namespace cudacheck
