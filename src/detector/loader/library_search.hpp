#pragma once

#include "cudacheck/host/host.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// The folders, links resolved, in which a program finds libraries whose names start with `stem`.
std::vector<std::string> searched_library_folders(const Host& host, std::string_view stem);

/// Those of `folders` that exist, links resolved, each once.
std::vector<std::string> real_folders(const Host& host, const std::vector<std::string>& folders);

/// The folders below an installation's root in which NVIDIA's layouts keep shared libraries, or headers.
std::vector<std::string> library_folders_of(const Host& host, const std::string& root);
std::vector<std::string> header_folders_of(const Host& host, const std::string& root);

/// Pip or Conda for a path that belongs to such an environment, else Unknown.
Origin environment_origin(const Host& host, const std::string& root);

} // namespace cudacheck
