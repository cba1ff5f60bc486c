#include "cudacheck/core/decode.hpp"

#include "cudacheck/core/utf8.hpp"

#include <array>
#include <optional>

namespace cudacheck {
namespace {

enum class ByteOrder { Little, Big };

/// Mostly-ASCII text in UTF-16 has a zero in every other byte.
std::optional<ByteOrder> guess_utf16(std::string_view bytes) {
    const std::string_view sample = bytes.substr(0, 1024);
    std::array<std::size_t, 2> zeros{};
    for (std::size_t index = 0; index < sample.size(); ++index) {
        zeros[index % 2] += sample[index] == '\0' ? 1 : 0;
    }
    const std::size_t most = sample.size() / 4;
    if (zeros[1] > most && zeros[0] <= most / 8) {
        return ByteOrder::Little;
    }
    if (zeros[0] > most && zeros[1] <= most / 8) {
        return ByteOrder::Big;
    }
    return std::nullopt;
}

std::string from_utf16(std::string_view bytes, ByteOrder order) {
    const auto unit = [&](std::size_t index) -> char32_t {
        const char32_t one = static_cast<unsigned char>(bytes[index]);
        const char32_t two = static_cast<unsigned char>(bytes[index + 1]);
        return order == ByteOrder::Little ? (two << 8U) | one : (one << 8U) | two;
    };
    std::string text;
    text.reserve(bytes.size() / 2);
    for (std::size_t index = 0; index + 1 < bytes.size(); index += 2) {
        char32_t code = unit(index);
        if ((code & 0xFC00U) == 0xD800 && index + 3 < bytes.size() && (unit(index + 2) & 0xFC00U) == 0xDC00) {
            index += 2;
            code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit(index) & 0x3FFU);
        } else if ((code & 0xF800U) == 0xD800) {
            code = utf8::replacement;
        }
        utf8::append(text, code);
    }
    return text;
}

} // namespace

std::string decode_text(std::string_view bytes) {
    if (bytes.starts_with("\xEF\xBB\xBF")) {
        return std::string(bytes.substr(3));
    }
    if (bytes.starts_with("\xFF\xFE")) {
        return from_utf16(bytes.substr(2), ByteOrder::Little);
    }
    if (bytes.starts_with("\xFE\xFF")) {
        return from_utf16(bytes.substr(2), ByteOrder::Big);
    }
    if (const auto order = guess_utf16(bytes)) {
        return from_utf16(bytes, *order);
    }
    return std::string(bytes);
}

} // namespace cudacheck
