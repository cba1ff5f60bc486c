#pragma once

#include "cudacheck/detector/python/markers.hpp"
#include "cudacheck/detector/python/metadata_fields.hpp"
#include "cudacheck/model/python.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

#include <string_view>
#include <vector>

namespace cudacheck {

/// All that a package requires on this platform, without its extras.
std::vector<Dependency> plain_requirements(std::string_view metadata, const MarkerValues& values);

/// Fills a package's dependencies from its `METADATA`.
void read_dependencies(Package& package, const FrameworkCatalog& catalog, std::string_view metadata,
                       const MarkerValues& values);

} // namespace cudacheck
