#pragma once

#include <string>
#include <string_view>

namespace cudacheck {

/// A text file's bytes as UTF-8 without a BOM. UTF-16, which PowerShell's `>` writes, is recognised with or without
/// its BOM. Anything else is passed through as it is.
std::string decode_text(std::string_view bytes);

} // namespace cudacheck
