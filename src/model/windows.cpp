#include "cudacheck/model/windows.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

namespace cudacheck {

std::string VisualStudio::msbuild_targets() const {
    constexpr int major_of_2017 = 15;
    return join_path(path, version.major() == major_of_2017
                               ? "Common7/IDE/VC/VCTargets"
                               : "MSBuild/Microsoft/VC/v" + std::to_string(version.major()) + "0");
}

const VisualStudio* WindowsFacts::studio_of(std::string_view file) const {
    return find_first(studios, [&](const VisualStudio& studio) { return is_inside(file, studio.path); });
}

bool WindowsFacts::stored_path_has(std::string_view folder) const {
    return any_of(stored_path, [&](const std::string& entry) { return same_path(entry, folder); });
}

} // namespace cudacheck
