#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

struct Variable {
    std::string name;
    std::string value;

    bool operator==(const Variable&) const = default;
};

/// The environment variables that bear on CUDA. No other is stored, but for those of the table of settings.
const std::vector<std::string>& cuda_variables();
bool is_cuda_variable(std::string_view name);

/// The entries of a search path as they are written, empty ones too. An empty value has none.
std::vector<std::string> path_entries(std::string_view value, char separator);

} // namespace cudacheck
