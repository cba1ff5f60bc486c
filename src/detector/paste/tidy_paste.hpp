#pragma once

#include <string>
#include <string_view>

namespace cudacheck {

/// Text that went through terminals, CI logs, web pages and chat programs, brought back to what the tools printed:
/// valid UTF-8 with LF line ends and ASCII punctuation, without colour codes, Markdown's marks or CI timestamps.
std::string tidy_paste(std::string_view bytes);

} // namespace cudacheck
