#pragma once

#include <string>
#include <string_view>

namespace cudacheck {

/// A text file's bytes as UTF-8, without a BOM or NULs. What is not UTF-8 is in the encoding that uchardet names.
std::string decode_text(std::string_view bytes);

} // namespace cudacheck
