#include "cudacheck/report/ci.hpp"
#include "report/finding_details.hpp"

#include <fmt/core.h>

#include <map>

namespace cudacheck {
namespace {

using Labels = std::vector<std::pair<std::string_view, std::string>>;

/// One metric. Samples with the same labels would be refused, so they are merged.
class Gauge {
public:
    Gauge(std::string_view name, std::string_view help) : name_(name), help_(help) {}

    std::int64_t& operator[](const Labels& labels) {
        std::vector<std::string> pairs;
        for (const auto& [label, value] : labels) {
            pairs.push_back(fmt::format("{}=\"{}\"", label,
                                        replace_all(replace_all(printable(value), "\\", "\\\\"), "\"", "\\\"")));
        }
        return samples_[pairs.empty() ? "" : "{" + join(pairs, ",") + "}"];
    }

    std::string str() const {
        std::string text = fmt::format("# HELP cudacheck_{0} {1}\n# TYPE cudacheck_{0} gauge\n", name_, help_);
        for (const auto& [labels, value] : samples_) {
            text += fmt::format("cudacheck_{}{} {}\n", name_, labels, value);
        }
        return samples_.empty() ? "" : text;
    }

private:
    std::string_view name_;
    std::string_view help_;
    std::map<std::string, std::int64_t> samples_;
};

std::string version_label(const std::optional<Version>& version) { return version ? version->str() : ""; }

std::string verdict_metrics(const Diagnosis& diagnosis, bool strict) {
    Gauge ok("ok", "1 if the command succeeded.");
    ok[{}] = diagnosis.status == Status::Ok || (diagnosis.status == Status::Warning && !strict) ? 1 : 0;
    Gauge status("status", "1 for the verdict that holds.");
    for (const std::string& name : names_of<Status>()) {
        status[{{"status", name}}] = name == name_of(diagnosis.status) ? 1 : 0;
    }
    Gauge findings("findings", "Findings by id.");
    for (const Finding& finding : diagnosis.findings) {
        ++findings[{{"id", std::string(name_of(finding.id))}, {"severity", std::string(standing_of(finding))}}];
    }
    Gauge met("requirement_met", "1 if the requirement is met.");
    for (const RequirementResult& result : diagnosis.requirements) {
        met[{{"requirement", result.requirement.text}}] = result.outcome == RequirementResult::Outcome::Met ? 1 : 0;
    }
    return ok.str() + status.str() + findings.str() + met.str();
}

std::string machine_metrics(const Machine& machine) {
    Gauge gpus("gpus", "NVIDIA GPUs in the machine.");
    if (machine.gpus.complete || !machine.gpus.items.empty()) {
        gpus[{}] = static_cast<std::int64_t>(machine.gpus.items.size());
    }
    Gauge memory("gpu_memory_bytes", "Each GPU's memory.");
    for (std::size_t index = 0; index < machine.gpus.items.size(); ++index) {
        if (const Gpu& gpu = machine.gpus.items[index]; gpu.memory_mib) {
            memory[{{"gpu", std::to_string(index)},
                    {"name", gpu.label()},
                    {"compute_capability", gpu.capability ? gpu.capability->str() : ""}}] =
                *gpu.memory_mib * 1024 * 1024;
        }
    }
    Gauge driver("driver_info", "The driver, and the newest CUDA that it runs.");
    if (machine.driver.version.is_present()) {
        driver[{{"version", machine.driver.version->str()}, {"cuda", version_label(machine.driver.cuda.value())}}] = 1;
    }
    Gauge started("cuda_started", "1 if CUDA was started. It is not with --quick.");
    if (machine.was_probed()) {
        started[{}] = machine.driver.cuda_init.outcome == DriverCall::Outcome::Succeeded ? 1 : 0;
    }
    Gauge toolkits("toolkit_info", "Each toolkit.");
    for (const Toolkit& toolkit : machine.toolkits) {
        toolkits[{{"version", version_label(toolkit.version)}, {"path", toolkit.path}}] = 1;
    }
    Gauge frameworks("framework_info", "Each framework, and the CUDA that it was built with.");
    for (const InstalledFramework& installed : machine.frameworks) {
        frameworks[{{"name", installed.framework.name()},
                    {"version", version_label(installed.version)},
                    {"cuda", version_label(installed.cuda)}}] = 1;
    }
    return gpus.str() + memory.str() + driver.str() + started.str() + toolkits.str() + frameworks.str();
}

} // namespace

std::string diagnosis_prometheus(const Diagnosis& diagnosis, bool strict) {
    return verdict_metrics(diagnosis, strict) + machine_metrics(diagnosis.machine);
}

} // namespace cudacheck
