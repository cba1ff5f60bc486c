#pragma once

#include <string_view>
#include <vector>

namespace cudacheck {

inline constexpr const char* dpkg_status_file = "/var/lib/dpkg/status";

/// One package in dpkg's status file. Its views point into that text.
struct DpkgEntry {
    std::string_view text;

    /// Empty when it has none.
    std::string_view field(std::string_view label) const;
    std::string_view name() const { return field("Package"); }
    /// The last word of its status: "installed", "half-configured", "config-files".
    std::string_view state() const;
    /// Its files are there, whether or not it has been set up.
    bool is_present() const { return state() != "config-files" && state() != "not-installed"; }
    bool is_unfinished() const { return is_present() && !state().empty() && state() != "installed"; }
};

std::vector<DpkgEntry> dpkg_entries(std::string_view status);

} // namespace cudacheck
