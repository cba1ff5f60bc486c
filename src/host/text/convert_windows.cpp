#include "cudacheck/core/text.hpp"
#include "host/text/convert.hpp"
#include "host/win32_windows.hpp"

#include <map>

namespace cudacheck {
namespace {

/// 0 for an encoding that Windows does not write.
UINT code_page(const std::string& encoding) {
    static const std::map<std::string, UINT> named{{"GB18030", 936}, {"BIG5", 950},   {"SHIFT_JIS", 932},
                                                   {"UHC", 949},     {"EUC-KR", 949}, {"EUC-JP", 20932},
                                                   {"KOI8-R", 20866}};
    for (const auto& [prefix, first] : {std::pair("WINDOWS-", 0), std::pair("IBM", 0), std::pair("ISO-8859-", 28590)}) {
        if (const auto number = parse_integer(after(encoding, prefix).value_or(""))) {
            return static_cast<UINT>(first + *number);
        }
    }
    return named.contains(encoding) ? named.at(encoding) : 0;
}

} // namespace

std::string convert_to_utf8(std::string_view bytes, const std::string& encoding) {
    std::wstring wide(bytes.size(), L'\0');
    if (encoding == "UTF-16") {
        const std::size_t high = bytes.starts_with("\xFE\xFF") ? 0 : 1;
        wide.resize(bytes.size() / 2);
        for (std::size_t index = 0; index < wide.size(); ++index) {
            wide[index] = MAKEWORD(bytes[2 * index + 1 - high], bytes[2 * index + high]);
        }
    } else {
        const UINT page = code_page(encoding);
        const int size = static_cast<int>(bytes.size());
        wide.resize(page == 0 ? 0 : MultiByteToWideChar(page, 0, bytes.data(), size, wide.data(), size));
    }
    return wide.empty() ? std::string(bytes) : win32::narrow(wide);
}

} // namespace cudacheck
