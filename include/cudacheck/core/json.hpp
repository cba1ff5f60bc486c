#pragma once

#include "cudacheck/core/json_fwd.hpp"
#include "cudacheck/core/names.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/core/version.hpp"

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace cudacheck {

using JsonArray = Json::array_t;
using JsonObject = Json::object_t;

enum class JsonComments { Refuse, Allow };

/// The error names the line and column. A BOM is skipped; nesting deeper than 64 is refused.
Result<Json> parse_json(std::string_view text, JsonComments comments = JsonComments::Refuse);

/// One line, or indented by `indent`. Broken UTF-8 is replaced.
std::string dump(const Json& value, std::optional<int> indent = std::nullopt);

/// The member `key`, if `value` is an object that has it.
const Json* member_of(const Json& value, std::string_view key);

void to_json(Json& json, const Version& version);

} // namespace cudacheck

template <cudacheck::NamedEnum E>
struct nlohmann::adl_serializer<E> {
    static void to_json(cudacheck::Json& json, E value) { json = std::string(cudacheck::name_of(value)); }
};

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(cudacheck::Json& json, const std::optional<T>& value) {
        json = value ? cudacheck::Json(*value) : cudacheck::Json();
    }
};
