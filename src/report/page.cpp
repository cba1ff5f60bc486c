#include "cudacheck/report/page.hpp"

#include "cudacheck/core/text.hpp"

#include <algorithm>
#include <array>

namespace cudacheck {
namespace {

int columns_of(std::string_view text) {
    const auto starts_character = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; };
    return static_cast<int>(std::count_if(text.begin(), text.end(), starts_character));
}

} // namespace

Page& Page::put(std::string_view text, Colour colour) {
    constexpr std::array codes{"", "\x1b[1m", "\x1b[2m", "\x1b[1;31m", "\x1b[32m", "\x1b[1;33m", "\x1b[1;34m"};
    const std::string safe = printable(text);
    const bool painted = style_.colour && colour != Colour::Plain;
    text_ += painted ? codes[static_cast<std::size_t>(colour)] + safe + "\x1b[0m" : safe;
    column_ += columns_of(safe);
    return *this;
}

Page& Page::pad_to(int column) {
    return put(std::string(static_cast<std::size_t>(std::max(column - column_, 0)), ' '));
}

Page& Page::wrap(std::string_view text, int indent, Colour colour) {
    std::string line;
    int used = column_;
    for (const std::string_view word : words(text)) {
        if (!line.empty() && used + 1 + columns_of(word) > style_.width) {
            put(line, colour).end_line().pad_to(indent);
            line.clear();
            used = indent;
        }
        used += columns_of(word) + (line.empty() ? 0 : 1);
        line.append(line.empty() ? "" : " ").append(word);
    }
    return put(line, colour).end_line();
}

Page& Page::end_line() {
    text_ += '\n';
    column_ = 0;
    return *this;
}

Page& Page::paragraph(std::string_view text, int indent, Colour colour) {
    return pad_to(indent).wrap(text, indent, colour);
}

Page& Page::command(std::string_view line, int indent) {
    for (const std::string_view part : lines(line)) {
        pad_to(indent).put(part).end_line();
    }
    return *this;
}

} // namespace cudacheck
