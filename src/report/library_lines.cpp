#include "report/library_lines.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

std::string heading_of(const LoadedLibrary& library) {
    if (library.path.empty()) {
        return "not found:";
    }
    return fmt::format("from {} (by {}{}):", parent_path(library.path),
                       library.found_by == FoundBy::Framework ? "its own preloading" : name_of(library.found_by),
                       library.version ? ", version " + library.version->str() : "");
}

} // namespace

std::vector<std::string> library_lines(const Loading& loading, const Framework& framework) {
    std::vector<std::string> result;
    const auto* loads = find_first(loading.frameworks, [&](const auto& one) { return one.framework == framework; });
    for (const LoadedLibrary& library : loads != nullptr ? loads->libraries : std::vector<LoadedLibrary>()) {
        const std::string heading = heading_of(library);
        std::string* line = find_first(result, [&](const std::string& one) { return one.starts_with(heading); });
        (line != nullptr ? *line : result.emplace_back(heading)) += " " + library.name;
    }
    return result;
}

} // namespace cudacheck
