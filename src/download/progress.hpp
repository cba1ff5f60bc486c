#pragma once

#include "cudacheck/download/fetch.hpp"

namespace cudacheck {

/// Measures one file's rate, and tells `FetchOptions::on_progress` a few times a second.
class Progress {
public:
    Progress(const FetchOptions& options, std::string_view file, std::size_t number, std::size_t files)
        : options_(options), state_{.file = file, .number = number, .files = files} {}

    /// A change of stage is reported at once.
    void report(FetchProgress::Stage stage, std::int64_t bytes, std::optional<std::int64_t> size);

private:
    const FetchOptions& options_;
    FetchProgress state_;
    std::optional<double> told_at_;
};

} // namespace cudacheck
