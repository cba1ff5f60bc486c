#include "host/text/convert.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>

namespace cudacheck {

std::string convert_to_utf8(std::string_view bytes, const std::string& encoding) {
    // iconv's SHIFT_JIS reads a backslash as a yen sign. Windows, which writes such files, means CP932.
    iconv_t converter = iconv_open("UTF-8", encoding == "SHIFT_JIS" ? "CP932" : encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        return std::string(bytes);
    }
    std::string text;
    char* in = const_cast<char*>(bytes.data());
    for (std::size_t left = bytes.size(); left > 0;) {
        std::array<char, 4096> buffer{};
        char* out = buffer.data();
        std::size_t room = buffer.size();
        const bool is_broken = iconv(converter, &in, &left, &out, &room) == SIZE_MAX && errno != E2BIG;
        text.append(buffer.data(), out);
        if (is_broken) {
            const std::size_t unit = std::min<std::size_t>(encoding == "UTF-16" ? 2 : 1, left);
            text += "\xEF\xBF\xBD";
            in += unit;
            left -= unit;
        }
    }
    iconv_close(converter);
    return text;
}

} // namespace cudacheck
