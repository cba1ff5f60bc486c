#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/model/python.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

#include <optional>
#include <string>

// The environments that uv, pixi and poetry keep for a project.
namespace cudacheck {

struct ProjectEnvironment {
    std::string prefix;
    PythonEnvironment::Selector selector = PythonEnvironment::Selector::UvProject;
};

/// Where poetry keeps those that are not inside their project, going by its variables.
std::string poetry_environments_folder(const Host& host);

/// That of the nearest lock file above the working folder. It may not have been made yet.
std::optional<ProjectEnvironment> nearest_project_environment(const Host& host);

/// If a project owns the environment, sets its `manager`, `project` and `manifest`.
void find_owning_project(const Host& host, const FrameworkCatalog& catalog, PythonEnvironment& python);

} // namespace cudacheck
