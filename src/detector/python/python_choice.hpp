#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/model/python.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cudacheck {

struct PythonCandidate {
    std::string interpreter;
    PythonEnvironment::Selector selector = PythonEnvironment::Selector::Path;
};

/// The interpreters that the user may mean when no option names one, the likeliest first. It starts nothing.
std::vector<PythonCandidate> python_candidates(const Host& host, const FrameworkCatalog& catalog);

/// The interpreter of an environment's folder, or the place where it should be.
std::optional<std::string> interpreter_in(const Host& host, const std::string& folder);

} // namespace cudacheck
