#include "cudacheck/core/utf8.hpp"

#include <array>

namespace cudacheck::utf8 {

Character first(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) {
        return {lead, 1};
    }
    std::size_t size = 0;
    while (size < 5 && (lead & (0x80U >> size)) != 0) {
        ++size;
    }
    if (size < 2 || size > 4 || size > text.size()) {
        return {};
    }
    char32_t code = lead & (0x7FU >> size);
    for (const char next : text.substr(1, size - 1)) {
        const auto byte = static_cast<unsigned char>(next);
        if ((byte & 0xC0U) != 0x80) {
            return {};
        }
        code = (code << 6U) | (byte & 0x3FU);
    }
    constexpr std::array<char32_t, 5> lowest{0, 0, 0x80, 0x800, 0x10000};
    if (code < lowest[size] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
        return {};
    }
    return {code, size};
}

bool is_valid(std::string_view text) {
    while (!text.empty()) {
        const std::size_t size = first(text).size;
        if (size == 0) {
            return false;
        }
        text.remove_prefix(size);
    }
    return true;
}

void append(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    unsigned tail = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
    text += static_cast<char>((0xFF80U >> tail) | (code >> (6 * tail)));
    while (tail-- > 0) {
        text += static_cast<char>(0x80U | ((code >> (6 * tail)) & 0x3FU));
    }
}

} // namespace cudacheck::utf8
