#pragma once

#include <string_view>
#include <vector>

namespace cudacheck {

/// The values of a header of `METADATA` or `PKG-INFO`, in whatever letter case its name is written.
std::vector<std::string_view> metadata_fields(std::string_view metadata, std::string_view name);
/// The first of them. Empty if there is none.
std::string_view metadata_field(std::string_view metadata, std::string_view name);

} // namespace cudacheck
