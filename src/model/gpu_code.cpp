#include "cudacheck/model/gpu_code.hpp"

#include "cudacheck/core/text.hpp"

#include <algorithm>

namespace cudacheck {
namespace {

std::string suffixed_number(const GpuTarget& target) {
    constexpr std::array suffixes{"", "a", "f"};
    return std::to_string(target.capability.number()) + suffixes[static_cast<std::size_t>(target.reach)];
}

} // namespace

std::optional<ComputeCapability> ComputeCapability::parse(std::string_view text) {
    const std::string lower = lowercase(trim(text));
    std::string digits = lower;
    for (const std::string_view prefix : {"sm_", "sm", "compute_"}) {
        if (lower.starts_with(prefix)) {
            digits = lower.substr(prefix.size());
            break;
        }
    }
    if (digits.size() >= 3 && digits[digits.size() - 2] == '.') {
        digits.erase(digits.size() - 2, 1);
    }
    if (digits.size() < 2 || digits.size() > 3 || digits.front() == '0' ||
        !std::all_of(digits.begin(), digits.end(), is_digit)) {
        return std::nullopt;
    }
    return from_number(std::stoi(digits));
}

std::string ComputeCapability::str() const { return std::to_string(major) + "." + std::to_string(minor); }

std::string ComputeCapability::sm() const { return "sm_" + std::to_string(number()); }

std::optional<GpuTarget> GpuTarget::parse(std::string_view text) {
    text = trim(text);
    const Reach reach = text.ends_with('a') ? Reach::Exact : text.ends_with('f') ? Reach::Family : Reach::Plain;
    text.remove_suffix(reach == Reach::Plain ? 0 : 1);
    const auto capability = ComputeCapability::parse(text);
    return capability ? std::optional(GpuTarget{*capability, reach}) : std::nullopt;
}

std::string GpuTarget::sass_name() const { return "sm_" + suffixed_number(*this); }

std::string GpuTarget::ptx_name() const { return "compute_" + suffixed_number(*this); }

} // namespace cudacheck
