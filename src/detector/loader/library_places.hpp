#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/model/python.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// Where a Python environment's files and the copies of NVIDIA's libraries are, whether or not the loader looks there.
/// It caches, so each thread needs its own copy.
class LibraryPlaces {
public:
    LibraryPlaces(const Host& host, const PythonEnvironment& python);

    /// The matches in the first site folder that has any. Each name in `pattern` may hold one `*`.
    std::vector<std::string> site_files(std::string_view pattern) const;
    bool is_in_site(const std::string& path) const;
    // Each gives a library's path, or nothing.
    std::string in_wheels(const std::string& name) const;
    /// Also beside PyTorch, in a conda environment's own folders, and in toolkits.
    std::string anywhere(const std::string& name) const;

private:
    std::vector<std::string> matches(const std::string& folder, std::string_view pattern) const;
    std::string first_holding(const std::vector<std::string>& folders, const std::string& name) const;
    std::vector<std::string> other_folders() const;

    const Host& host_;
    const PythonEnvironment& python_;
    std::vector<std::string> wheel_folders_;
    mutable std::optional<std::vector<std::string>> other_folders_;
};

} // namespace cudacheck
