#include "cudacheck/app/inspect.hpp"

#include "cudacheck/app/doctor.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/detector/gpu/quick_detect.hpp"

namespace cudacheck {
namespace {

Machine machine_of(const Context& context, const MachineSource& source) {
    Machine machine = source.gpus.empty() ? quick_detect(context.host, context.tables, source.detect) : Machine();
    for (const std::string& gpu : source.gpus) {
        machine.gpus.items.push_back(describe_gpu(gpu, context.tables));
    }
    if (!source.driver.empty()) {
        machine.driver = describe_driver(source.driver, context.tables);
    }
    return machine;
}

std::vector<Gpu> one_of_each_kind(const Inventory<Gpu>& gpus) {
    const bool some_visible = any_of(gpus, [](const Gpu& gpu) { return gpu.visible; });
    std::vector<Gpu> kinds;
    for (const Gpu& gpu : gpus) {
        const auto is_same = [&](const Gpu& other) {
            return other.capability == gpu.capability && other.name == gpu.name;
        };
        if (gpu.capability && (gpu.visible || !some_visible) && !any_of(kinds, is_same)) {
            kinds.push_back(gpu);
        }
    }
    return kinds;
}

} // namespace

Inspection inspect(const Context& context, const std::vector<std::string>& paths, const MachineSource& source) {
    InspectedFiles inspected = inspect_files(context.host, context.tables, paths);
    Machine machine = machine_of(context, source);
    const DriverReach driver = driver_reach(machine, context.tables);
    Inspection inspection{
        .gpus = one_of_each_kind(machine.gpus), .skipped = std::move(inspected.skipped), .system = machine.system};
    for (BinaryReport& file : inspected.files) {
        JudgedFile& judged = inspection.files.emplace_back(JudgedFile{std::move(file)});
        for (const Gpu& gpu : judged.file.binary.groups.empty() ? std::vector<Gpu>() : inspection.gpus) {
            judged.verdicts.push_back(judge_binary(judged.file, *gpu.capability, driver, context.tables));
        }
    }
    Diagnosis diagnosis = conclude(context, std::move(machine),
                                   binary_findings(inspection.files, inspection.gpus, driver, context.tables));
    inspection.findings = std::move(diagnosis.findings);
    inspection.status = diagnosis.status;
    return inspection;
}

} // namespace cudacheck
