#pragma once

#include <nlohmann/json_fwd.hpp>

namespace cudacheck {

/// Objects keep their order. Only a file that makes or reads values includes json.hpp, which is slow to compile.
using Json = nlohmann::ordered_json;

} // namespace cudacheck
