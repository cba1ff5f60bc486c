#pragma once

#include "cudacheck/core/json.hpp"
#include "cudacheck/model/framework.hpp"

#include <string>

namespace cudacheck {

inline void to_json(Json& json, const Framework& framework) { json = framework.name(); }

} // namespace cudacheck

namespace cudacheck::json_values {

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <typename List, typename Convert>
Json each(const List& list, Convert convert) {
    JsonArray items;
    for (const auto& item : list) {
        items.emplace_back(convert(item));
    }
    return items;
}

} // namespace cudacheck::json_values
