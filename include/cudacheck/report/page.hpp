#pragma once

#include "cudacheck/report/style.hpp"

#include <string>
#include <string_view>

namespace cudacheck {

enum class Colour { Plain, Bold, Dim, Red, Green, Yellow, Blue };

/// Text for a terminal, built line by line. Whatever is put in is made printable first.
class Page {
public:
    explicit Page(const Style& style) : style_(style) {}

    /// Starts or continues a line.
    Page& put(std::string_view text, Colour colour = Colour::Plain);
    /// Spaces up to a column.
    Page& pad_to(int column);
    /// Ends the line with prose, which wraps to lines that start at `indent`.
    Page& wrap(std::string_view text, int indent, Colour colour = Colour::Plain);
    /// Ends the line, or leaves a blank one.
    Page& end_line();
    /// Prose on lines of its own.
    Page& paragraph(std::string_view text, int indent = 0, Colour colour = Colour::Plain);
    /// A line that is never wrapped, so that it can be copied.
    Page& command(std::string_view line, int indent);

    const Style& style() const { return style_; }
    const std::string& str() const { return text_; }

private:
    Style style_;
    std::string text_;
    int column_ = 0;
};

} // namespace cudacheck
