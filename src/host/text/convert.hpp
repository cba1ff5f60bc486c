#pragma once

#include <string>
#include <string_view>

namespace cudacheck {

/// By the system's own converter. `encoding` is spelled as for iconv. Bytes that it cannot convert are replaced, or
/// all stay as they are if it does not know the encoding.
std::string convert_to_utf8(std::string_view bytes, const std::string& encoding);

} // namespace cudacheck
