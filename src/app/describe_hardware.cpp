#include "cudacheck/app/machine_source.hpp"
#include "cudacheck/tables/drivers.hpp"
#include "cudacheck/tables/gpus.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

Gpu gpu_of_capability(ComputeCapability capability, const Tables& tables) {
    const auto& table = tables.get<ArchitectureTable>();
    // A capability newer than the tables may be real. One inside their range that they lack is a typo.
    if (table.find(capability) == nullptr && capability < table.architectures.back().capability) {
        throw InputError(fmt::format("no GPU has compute capability {}; name the GPU instead, such as \"RTX 4090\"",
                                     capability.str()));
    }
    return {.capability = capability};
}

} // namespace

Gpu describe_gpu(std::string_view text, const Tables& tables) {
    text = trim(text);
    const auto& models = tables.get<GpuModelTable>();
    if (const auto target = GpuTarget::parse(text); target && (!is_digit(text.front()) || contains(text, "."))) {
        return gpu_of_capability(target->capability, tables);
    }
    const std::optional<GpuModel> model = models.by_name(text);
    if (!model || model->capabilities.empty()) {
        const auto guess = model ? std::nullopt : models.nearest_name(text);
        throw InputError(fmt::format("unknown GPU '{}'; {}its compute capability works too, such as sm_89 or 8.9", text,
                                     guess ? "did you mean '" + *guess + "'? Or " : ""));
    }
    if (model->capabilities.size() > 1) {
        std::vector<std::string> choices;
        for (const ComputeCapability capability : model->capabilities) {
            choices.push_back(capability.sm());
        }
        throw InputError(
            fmt::format("'{}' was sold on several chips; give {} instead", text, join_prose(choices, "or")));
    }
    return {.name = model->name, .capability = model->capabilities.front()};
}

Driver describe_driver(std::string_view text, const Tables& tables) {
    constexpr int lowest_branch = 100;
    text = trim(text);
    if (iequals(text, "none")) {
        return {.version = Fact<Version>::absent(), .cuda = Fact<Version>::absent()};
    }
    const auto version = Version::parse(text.starts_with('R') || text.starts_with('r') ? text.substr(1) : text);
    if (!version || version->major() < lowest_branch) {
        throw InputError(
            fmt::format("'{}' is not a driver version, such as {} or none{}", text,
                        tables.get<DriverTable>().branches.back().latest_linux.value_or(Version{580}).str(),
                        version ? "; nvidia-smi shows it beside the CUDA version" : ""));
    }
    return {.version = *version};
}

} // namespace cudacheck
