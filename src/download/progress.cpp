#include "download/progress.hpp"

#include <chrono>
#include <cmath>

namespace cudacheck {

void Progress::report(FetchProgress::Stage stage, std::int64_t bytes, std::optional<std::int64_t> size) {
    constexpr double interval_seconds = 0.2;
    constexpr double memory_seconds = 5;
    const double now = std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    double& rate = state_.bytes_per_second;
    if (!told_at_ || stage != state_.stage || bytes < state_.bytes) {
        rate = 0;
    } else if (const double elapsed = now - *told_at_; elapsed >= interval_seconds) {
        const double latest = static_cast<double>(bytes - state_.bytes) / elapsed;
        rate = rate > 0 ? latest + ((rate - latest) * std::exp(-elapsed / memory_seconds)) : latest;
    } else {
        return;
    }
    told_at_ = now;
    state_.stage = stage;
    state_.bytes = bytes;
    state_.size = size;
    if (options_.on_progress) {
        options_.on_progress(state_);
    }
}

} // namespace cudacheck
