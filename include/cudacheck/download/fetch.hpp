#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/host/writable_host.hpp"
#include "cudacheck/model/download.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// How far one file is.
struct FetchProgress {
    enum class Stage { Receiving, Checking, Done, AlreadyThere, Failed };
    Stage stage = Stage::Receiving;
    std::string_view file;
    /// Counted from 1.
    std::size_t number = 1;
    std::size_t files = 1;
    std::int64_t bytes = 0;
    std::optional<std::int64_t> size;
    /// 0 until it has been measured.
    double bytes_per_second = 0;
};

struct FetchOptions {
    /// The address that the user named. Only below it may a request be other than HTTPS, or carry its login.
    std::string mirror;
    /// How long a server may stay silent before the attempt counts as failed.
    std::optional<double> stall_seconds;
    /// Called a few times a second.
    std::function<void(const FetchProgress&)> on_progress;
    /// Told of each retry, and of whatever else the user should know.
    std::function<void(std::string_view)> on_note;
};

/// Brings each file into `folder`, which it makes, after a check of the free space. A file has its name only once
/// its checksum holds; until then it is `NAME.part`, from which the next call resumes. Files that are there and right
/// need no network. The error is a sentence for the user, about the first file that could not be had.
Result<Done> fetch_files(const Host& host, WritableHost& disk, const std::vector<Download>& downloads,
                         const std::string& folder, const FetchOptions& options);

} // namespace cudacheck
