#pragma once

#include "cudacheck/core/bytes.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/model/system.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// glibc's `/etc/ld.so.cache`, as far as it serves programs for one processor.
struct LoaderCache {
    static constexpr std::string_view path = "/etc/ld.so.cache";
    struct Entry {
        std::string name;
        std::string path;
    };
    /// In the order in which the loader prefers them.
    std::vector<Entry> entries;

    static Result<LoaderCache> read(const ByteSource& source, CpuArch arch);
    std::optional<std::string> find(std::string_view name) const;
};

} // namespace cudacheck
