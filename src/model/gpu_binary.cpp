#include "cudacheck/model/gpu_binary.hpp"

#include <algorithm>

namespace cudacheck {
namespace {

using Targets = std::vector<GpuTarget> GpuCode::*;

template <typename Holds>
bool most_fatbins(const GpuBinary& binary, Holds holds) {
    std::size_t count = 0;
    for (const FatbinGroup& group : binary.groups) {
        count += holds(group.code) ? group.count : 0;
    }
    return count * 2 >= binary.fatbin_count();
}

std::vector<GpuTarget> common_targets(const GpuBinary& binary, Targets kind) {
    std::vector<GpuTarget> common;
    for (const GpuTarget& target : binary.code.*kind) {
        if (most_fatbins(binary, [&](const GpuCode& code) {
                return std::binary_search((code.*kind).begin(), (code.*kind).end(), target);
            })) {
            common.push_back(target);
        }
    }
    return common;
}

bool within(const std::vector<GpuTarget>& part, const std::vector<GpuTarget>& whole) {
    return std::includes(whole.begin(), whole.end(), part.begin(), part.end());
}

} // namespace

std::size_t GpuBinary::fatbin_count() const {
    std::size_t count = 0;
    for (const FatbinGroup& group : groups) {
        count += group.count;
    }
    return count;
}

GpuCode GpuBinary::prevailing_code() const {
    const GpuCode common{common_targets(*this, &GpuCode::sass), common_targets(*this, &GpuCode::ptx)};
    const bool rare_targets_add_up = most_fatbins(
        *this, [&](const GpuCode& held) { return !within(held.sass, common.sass) || !within(held.ptx, common.ptx); });
    return rare_targets_add_up ? code : common;
}

} // namespace cudacheck
