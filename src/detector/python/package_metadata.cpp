#include "detector/python/package_metadata.hpp"

#include "detector/python/package_list.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

namespace cudacheck {

std::vector<Dependency> plain_requirements(std::string_view metadata, const MarkerValues& values) {
    std::vector<Dependency> requirements;
    for (const std::string_view line : metadata_fields(metadata, "Requires-Dist")) {
        const auto marker = after(line, ";");
        if (marker && (contains(*marker, "extra") || marker_holds(*marker, values) != true)) {
            continue;
        }
        if (auto requirement = Dependency::parse(line)) {
            requirements.push_back(std::move(*requirement));
        }
    }
    return requirements;
}

void read_dependencies(Package& package, const FrameworkCatalog& catalog, std::string_view metadata,
                       const MarkerValues& values) {
    for (const std::string_view line : metadata_fields(metadata, "Requires-Dist")) {
        const auto dependency = Dependency::parse(line);
        const auto marker = after(line, ";");
        if (!dependency || !catalog.bears_on_cuda(dependency->name) ||
            (marker && marker_holds(*marker, values) != true)) {
            continue;
        }
        Dependency* earlier = find_named(package.dependencies, dependency->name);
        if (marker && contains(*marker, "extra")) {
            package.optional_dependencies.push_back(*dependency);
        } else if (earlier != nullptr && earlier->extras == dependency->extras) {
            earlier->constraint = earlier->constraint.with(dependency->constraint);
        } else {
            package.dependencies.push_back(*dependency);
        }
    }
}

} // namespace cudacheck
