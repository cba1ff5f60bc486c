#pragma once

#include "cudacheck/core/text.hpp"

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// An enum gets its spellings from a `constexpr auto spellings(E)` beside it that lists them in order.
template <typename E>
concept NamedEnum = requires(E value) { spellings(value); };

template <typename... Names>
consteval std::array<std::string_view, sizeof...(Names)> spelled(Names... names) {
    return {names...};
}

template <NamedEnum E>
constexpr std::string_view name_of(E value) {
    return spellings(E{})[static_cast<std::size_t>(value)];
}

/// Letter case and surrounding spaces do not matter.
template <NamedEnum E>
std::optional<E> from_name(std::string_view name) {
    constexpr auto names = spellings(E{});
    name = trim(name);
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (iequals(names[index], name)) {
            return static_cast<E>(index);
        }
    }
    return std::nullopt;
}

template <NamedEnum E>
std::vector<std::string> names_of() {
    constexpr auto names = spellings(E{});
    return {names.begin(), names.end()};
}

/// Throws an `InputError` that says `name` is no known `what` and offers the nearest of `valid`.
[[noreturn]] void reject_name(std::string_view what, std::string_view name, const std::vector<std::string>& valid);

/// `from_name` for a user's word: throws through `reject_name`.
template <NamedEnum E>
E require_name(std::string_view what, std::string_view name) {
    if (const auto value = from_name<E>(name)) {
        return *value;
    }
    reject_name(what, name, names_of<E>());
}

} // namespace cudacheck
