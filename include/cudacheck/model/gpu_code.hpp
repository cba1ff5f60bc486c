#pragma once

#include "cudacheck/core/version.hpp"

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

struct ComputeCapability {
    int major = 0;
    int minor = 0;

    /// "8.9", "sm_89", "sm89" or "compute_89".
    static std::optional<ComputeCapability> parse(std::string_view text);
    /// 89 is 8.9, 120 is 12.0.
    static constexpr ComputeCapability from_number(int number) { return {number / 10, number % 10}; }

    constexpr int number() const { return (major * 10) + minor; }
    /// "8.9"
    std::string str() const;
    /// "sm_89"
    std::string sm() const;
    auto operator<=>(const ComputeCapability&) const = default;
};

/// What code was compiled for.
struct GpuTarget {
    /// `Exact` is the `a` suffix and `Family` the `f` suffix.
    enum class Reach { Plain, Exact, Family };
    ComputeCapability capability;
    Reach reach = Reach::Plain;

    /// "sm_90a", "compute_100f", "90a" or "9.0a".
    static std::optional<GpuTarget> parse(std::string_view text);
    /// "sm_90a"
    std::string sass_name() const;
    /// "compute_90a"
    std::string ptx_name() const;
    auto operator<=>(const GpuTarget&) const = default;
};

/// The GPU code in a program or library.
struct GpuCode {
    std::vector<GpuTarget> sass;
    std::vector<GpuTarget> ptx;
};

} // namespace cudacheck
