#include "cudacheck/detector/python/metadata_fields.hpp"

#include "cudacheck/core/text.hpp"

namespace cudacheck {

std::vector<std::string_view> metadata_fields(std::string_view metadata, std::string_view name) {
    std::vector<std::string_view> values;
    for (const std::string_view line : lines(before(before(metadata, "\n\n"), "\r\n\r\n"))) {
        if (line.size() > name.size() && line[name.size()] == ':' && iequals(line.substr(0, name.size()), name)) {
            values.push_back(trim(line.substr(name.size() + 1)));
        }
    }
    return values;
}

std::string_view metadata_field(std::string_view metadata, std::string_view name) {
    const std::vector<std::string_view> values = metadata_fields(metadata, name);
    return values.empty() ? "" : values.front();
}

} // namespace cudacheck
