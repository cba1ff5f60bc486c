#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cudacheck::utf8 {

constexpr char32_t replacement = 0xFFFD;

struct Character {
    char32_t code = replacement;
    /// In bytes; 0 when they are not UTF-8.
    std::size_t size = 0;
};

/// The character that `text`, which is not empty, starts with.
Character first(std::string_view text);
bool is_valid(std::string_view text);

void append(std::string& text, char32_t code);

} // namespace cudacheck::utf8
