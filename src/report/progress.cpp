#include "cudacheck/report/progress.hpp"

#include "cudacheck/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cudacheck {
namespace {

std::string clock_time(std::int64_t seconds) {
    const std::int64_t minutes = seconds / 60;
    return minutes < 60 ? fmt::format("{}:{:02}", minutes, seconds % 60)
                        : fmt::format("{}:{:02}:{:02}", minutes / 60, minutes % 60, seconds % 60);
}

std::string title(const FetchProgress& progress) {
    return fmt::format("[{}/{}] {}", progress.number, progress.files, printable(progress.file));
}

std::string figures(const FetchProgress& progress) {
    std::string text = human_size(progress.bytes);
    if (is_finished(progress)) {
        return text + (progress.stage == FetchProgress::Stage::Done     ? ", done"
                       : progress.stage == FetchProgress::Stage::Failed ? ", stopped"
                                                                        : ", already there");
    }
    if (progress.size) {
        text += " of " + human_size(*progress.size);
    }
    if (progress.stage == FetchProgress::Stage::Checking) {
        return text + " checked";
    }
    if (const auto rate = static_cast<std::int64_t>(progress.bytes_per_second); rate > 0) {
        text += fmt::format(", {}/s", human_size(rate));
        if (progress.size) {
            text += fmt::format(", {} left", clock_time((*progress.size - progress.bytes) / rate));
        }
    }
    return text;
}

std::string bar(const FetchProgress& progress) {
    constexpr std::int64_t cells = 16;
    if (progress.size.value_or(0) <= 0) {
        return "";
    }
    const auto full = static_cast<std::size_t>(std::min(cells, progress.bytes * cells / *progress.size));
    return fmt::format(" [{:<{}}]", std::string(full, '#'), cells);
}

} // namespace

bool is_finished(const FetchProgress& progress) {
    return progress.stage != FetchProgress::Stage::Receiving && progress.stage != FetchProgress::Stage::Checking;
}

std::string progress_line(const FetchProgress& progress) { return title(progress) + ": " + figures(progress); }

std::string progress_bar(const FetchProgress& progress, int width) {
    // The figures have room for their longest, so that the bar stands still.
    constexpr int figures_width = 45;
    constexpr int shortest_title = 7;
    const std::string left = title(progress);
    const std::string right = bar(progress) + " " + figures(progress);
    const int room = std::max(shortest_title, width - figures_width - static_cast<int>(bar(progress).size()));
    std::string line = left.substr(0, static_cast<std::size_t>(room)) + right;
    line.resize(static_cast<std::size_t>(width), ' ');
    return line;
}

} // namespace cudacheck
