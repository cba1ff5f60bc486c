#pragma once

#include "cudacheck/model/python.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

#include <string_view>

namespace cudacheck {

/// Adds what the text of a `pyproject.toml` or `pixi.toml` says to `tool`. One that is no TOML says nothing: the tool
/// itself will name the fault.
void read_manifest(std::string_view text, PythonManager tool, const FrameworkCatalog& catalog, Manifest& manifest);

/// A version as poetry and pixi write it in their own tables. What is not understood allows everything.
Constraint poetry_constraint(std::string_view text);

} // namespace cudacheck
