#include "cudacheck/app/preflight.hpp"

#include "cudacheck/matrix/solver.hpp"
#include "cudacheck/tables/frameworks.hpp"
#include "fixes.hpp"

namespace cudacheck {
namespace {

/// An image is built where there is no GPU. What the target does not name is then unknown, not absent.
void forget_this_machines_hardware(Machine& machine, const MachineSource& source) {
    if (source.driver.empty() && machine.driver.version.is_absent()) {
        machine.driver = {.version = Fact<Version>::unobserved("the target's driver was not named")};
    }
    if (source.gpus.empty() && machine.gpus.is_known_empty()) {
        machine.gpus = {.reason = "the target's GPUs were not named"};
    }
    if (!source.gpus.empty()) {
        std::erase_if(machine.variables.items,
                      [](const Variable& variable) { return variable.name.ends_with("_VISIBLE_DEVICES"); });
    }
}

} // namespace

Diagnosis preflight(const Workbench& bench, const PreflightInput& input) {
    Gate gate = input.gate;
    gate.for_target = !input.source.gpus.empty() || !input.source.driver.empty();
    Machine machine = load_machine(bench, input.source).machine;
    if (gate.for_target) {
        forget_this_machines_hardware(machine, input.source);
    }
    GateVerdict verdict = judge(gate, machine, bench.tables, bench.host.today());
    Diagnosis diagnosis = conclude(bench, std::move(machine), std::move(verdict.findings), gate.ignored);
    if (gate.for_target) {
        aim_fixes_at_target(bench, diagnosis.machine, diagnosis.findings);
    }
    diagnosis.requirements = std::move(verdict.results);
    diagnosis.for_target = gate.for_target;
    return diagnosis;
}

std::string matching_torch_index(const Workbench& bench, const Machine& machine) {
    const Request request{.needs = {.frameworks = {{Framework::Pytorch}}}, .driver = Request::DriverPolicy::Keep};
    const auto selection = solve(machine, request, bench.tables, bench.host.today()).selection;
    if (!selection || machine.gpus.items.empty()) {
        return "";
    }
    const FrameworkChoice& torch = selection->frameworks.front();
    for (const FrameworkBuild& build : framework_table(bench.tables, Framework::Pytorch).builds) {
        if (build.build == torch.build && !build.index.empty()) {
            return build.index;
        }
    }
    return "";
}

} // namespace cudacheck
