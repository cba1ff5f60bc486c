#include "cudacheck/core/decode.hpp"
#include "cudacheck/core/text.hpp"

#include "cudacheck/core/utf8.hpp"
#include "detector/paste/tidy_paste.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace cudacheck {
namespace {

constexpr char escape = '\x1B';

/// The GBK characters that the tables' Chinese patterns use. No others bear on a diagnosis.
constexpr auto gbk_words = std::to_array<std::pair<unsigned, char32_t>>(
    {{0xB0B2, 0x5B89}, {0xB0E6, 0x7248}, {0xB1BE, 0x672C}, {0xB1E6, 0x8FA8}, {0xB1F0, 0x522B}, {0xB2BB, 0x4E0D},
     {0xB2BF, 0x90E8}, {0xB2E2, 0x6D4B}, {0xB3CC, 0x7A0B}, {0xB3D6, 0x6301}, {0xB4F2, 0x6253}, {0xB5BC, 0x5BFC},
     {0xB5BD, 0x5230}, {0xB5C4, 0x7684}, {0xB5CD, 0x4F4E}, {0xB6A8, 0x5B9A}, {0xB6AF, 0x52A8}, {0xB7A8, 0x6CD5},
     {0xB8F6, 0x4E2A}, {0xB9B2, 0x5171}, {0xB9D2, 0x6302}, {0xB9FD, 0x8FC7}, {0xBBF2, 0x6216}, {0xBCD3, 0x52A0},
     {0xBCE6, 0x517C}, {0xBCEC, 0x68C0}, {0xBCFE, 0x4EF6}, {0xBDD3, 0x63A5}, {0xBEC9, 0x65E7}, {0xBFA8, 0x5361},
     {0xBFAA, 0x5F00}, {0xBFC9, 0x53EF}, {0xBFE2, 0x5E93}, {0xBFE9, 0x5757}, {0xC1A6, 0x529B}, {0xC1B4, 0x94FE},
     {0xC1EE, 0x4EE4}, {0xC3BB, 0x6CA1}, {0xC3DF, 0x7720}, {0xC3FC, 0x547D}, {0xC4A3, 0x6A21}, {0xC4BF, 0x76EE},
     {0xC4C7, 0x90A3}, {0xC4DA, 0x5185}, {0xC5E4, 0x914D}, {0xC6A5, 0x5339}, {0xC6F0, 0x8D77}, {0xC7FD, 0x9A71},
     {0xC8A8, 0x6743}, {0xC8B1, 0x7F3A}, {0xC8DD, 0x5BB9}, {0xC8EB, 0x5165}, {0xC9D9, 0x5C11}, {0xCAB6, 0x8BC6},
     {0xCAB9, 0x4F7F}, {0xCAC7, 0x662F}, {0xCBAF, 0x7761}, {0xCBC0, 0x6B7B}, {0xCBE3, 0x7B97}, {0xCCAB, 0x592A},
     {0xCCAC, 0x6001}, {0xCDE2, 0x5916}, {0xCEAA, 0x4E3A}, {0xCEB4, 0x672A}, {0xCEC4, 0x6587}, {0xCEDE, 0x65E0},
     {0xCFD4, 0x663E}, {0xCFDE, 0x9650}, {0xCFEC, 0x54CD}, {0xCFED, 0x4EAB}, {0xCFEE, 0x9879}, {0xD0DD, 0x4F11},
     {0xD0F2, 0x5E8F}, {0xD2BB, 0x4E00}, {0xD3A6, 0x5E94}, {0xD3C3, 0x7528}, {0xD3D0, 0x6709}, {0xD4D8, 0x8F7D},
     {0xD5D2, 0x627E}, {0xD6A7, 0x652F}, {0xD6B8, 0x6307}, {0xD6C2, 0x81F4}, {0xD7A1, 0x4F4F}, {0xD7B0, 0x88C5}});

/// Bytes that are not UTF-8: a GBK pair, or one byte of a Windows code page.
utf8::Character legacy_character(std::string_view text) {
    const unsigned lead = static_cast<unsigned char>(text[0]);
    const unsigned trail = text.size() > 1 ? static_cast<unsigned char>(text[1]) : 0;
    if (lead > 0xA0 && trail > 0xA0) {
        const unsigned pair = (lead << 8U) | trail;
        if (lead == 0xA3) {
            return {trail - 0x80, 2};
        }
        if (pair == 0xA1A1) {
            return {' ', 2};
        }
        if (pair >= 0xA1AE && pair <= 0xA1B1) {
            return {'\'', 2};
        }
        const auto known =
            std::find_if(gbk_words.begin(), gbk_words.end(), [&](const auto& word) { return word.first == pair; });
        return {known == gbk_words.end() ? utf8::replacement : known->second, 2};
    }
    if (lead >= 0x91 && lead <= 0x94) {
        return {'\'', 1};
    }
    return {lead == 0xA0 ? U' ' : utf8::replacement, 1};
}

/// Some GBK pairs are valid UTF-8 by chance, so the choice is made for a whole line.
bool is_utf8(std::string_view line) {
    while (!line.empty()) {
        const std::size_t size = utf8::first(line).size;
        if (size == 0) {
            return false;
        }
        line.remove_prefix(size);
    }
    return true;
}

/// The ASCII character that a typographic one stands for; 0 for one that is invisible.
char32_t plain(char32_t code) {
    const auto within = [code](char32_t low, char32_t high) { return code >= low && code <= high; };
    if (code == 0xA0 || within(0x2000, 0x200A) || code == 0x202F || code == 0x205F || code == 0x3000) {
        return ' ';
    }
    if (within(0x80, 0x9F) || code == 0xAD || within(0x200B, 0x200F) || within(0x2028, 0x202E) ||
        within(0x2060, 0x2069) || code == 0xFEFF) {
        return 0;
    }
    if (within(0x2018, 0x201B)) {
        return '\'';
    }
    if (within(0x201C, 0x201F) || code == 0xAB || code == 0xBB || within(0x300C, 0x300F)) {
        return '"';
    }
    if (within(0x2010, 0x2015) || code == 0x2212 || code == 0x2500) {
        return '-';
    }
    if (code == 0x2502 || code == 0x2503) {
        return '|';
    }
    if (code == 0x241B) {
        return escape;
    }
    return within(0xFF01, 0xFF5E) ? code - 0xFF01 + '!' : code;
}

void append_plain_characters(std::string& out, std::string_view line) {
    const bool unicode = is_utf8(line);
    while (!line.empty()) {
        const bool ascii = static_cast<unsigned char>(line.front()) < 0x80;
        const utf8::Character character = unicode || ascii ? utf8::first(line) : legacy_character(line);
        line.remove_prefix(character.size);
        if (const char32_t code = plain(character.code); code != 0) {
            utf8::append(out, code);
        }
    }
}

/// The length of the terminal control sequence that `text` starts with, or 0. Copying often loses the escape
/// character itself or spells it out, so a colour code counts without it.
std::size_t control_sequence(std::string_view text) {
    if (text.starts_with("\x1B]")) {
        const std::size_t end = text.substr(0, 256).find_first_of("\a\\");
        return end == std::string_view::npos ? 1 : end + 1;
    }
    const bool real = text.front() == escape;
    std::size_t open = real ? 1 : 0;
    for (const std::string_view spelling : {"^[", "\\x1b", "\\033", "\\u001b", "\xEF\xBF\xBD"}) {
        open = text.starts_with(spelling) ? spelling.size() : open;
    }
    if (text.substr(open).starts_with('[')) {
        const std::size_t end = text.substr(0, 48).find_first_not_of("0123456789;?", open + 1);
        if (end != std::string_view::npos && (real || (text[end] == 'm' && end > open + 1))) {
            return end + 1;
        }
    }
    return real ? 1 : 0;
}

constexpr auto markup = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"```", ""},      {"**", ""},       {"`", "'"},     {"\\_", "_"},   {"\\[", "["},
     {"\\]", "]"},     {"\\|", "|"},     {"&gt;", ">"},  {"&lt;", "<"},  {"&amp;", "&"},
     {"&nbsp;", " "},  {"&quot;", "\""}, {"&#39;", "'"}, {"<br>", "\n"}, {"<br/>", "\n"},
     {"<br />", "\n"}, {"<pre>", ""},    {"</pre>", ""}, {"<code>", ""}, {"</code>", ""}});

/// Handles the mark that `text` starts with, or copies one byte. Gives the number of bytes used.
std::size_t append_unmarked(std::string& out, std::string_view text) {
    if (const std::size_t size = control_sequence(text)) {
        return size;
    }
    for (const auto& [mark, meaning] : markup) {
        if (mark.front() == text.front() && text.starts_with(mark)) {
            out += meaning;
            return mark.size();
        }
    }
    const bool control = static_cast<unsigned char>(text.front()) < ' ' || text.front() == '\x7F';
    out += control ? ' ' : text.front();
    return 1;
}

constexpr bool may_start_mark(char c) {
    return static_cast<unsigned char>(c) < ' ' || c == '\x7F' || c == '[' || c == '\\' || c == '^' || c == '`' ||
           c == '*' || c == '&' || c == '<' || c == '\xEF';
}

void append_without_marks(std::string& out, std::string_view line) {
    while (!line.empty()) {
        const auto size =
            static_cast<std::size_t>(std::find_if(line.begin(), line.end(), may_start_mark) - line.begin());
        out += line.substr(0, size);
        line.remove_prefix(size);
        if (!line.empty()) {
            line.remove_prefix(append_unmarked(out, line));
        }
    }
}

/// Whether `text` starts like `shape`, in which 0 stands for any digit.
bool starts_like(std::string_view text, std::string_view shape) {
    return text.size() >= shape.size() && std::equal(shape.begin(), shape.end(), text.begin(), [](char want, char got) {
               return want == '0' ? is_digit(got) : want == got;
           });
}

std::string_view after_first_word(std::string_view line) { return after(line, " ").value_or(""); }

/// Drops what a CI service or BuildKit puts before each line.
std::string_view without_stamp(std::string_view line) {
    // `gh run view --log` puts the job and the step before the time.
    if (const std::size_t tab = line.substr(0, 160).rfind('\t');
        tab != std::string_view::npos && starts_like(line.substr(tab + 1), "0000-00-00T")) {
        line.remove_prefix(tab + 1);
    }
    if (starts_like(line, "0000-00-00T00:") || starts_like(line, "[0000-00-00T00:") ||
        starts_like(line, "[00:00:00]") || starts_like(line, "00:00:00 ")) {
        line = after_first_word(line);
    }
    if (starts_like(line, "#0")) {
        const std::string_view rest = after_first_word(line);
        const std::string_view seconds = before(rest, " ");
        if (contains(seconds, ".") && seconds.find_first_not_of("0123456789.") == std::string_view::npos) {
            line = after_first_word(rest);
        }
    }
    return line;
}

/// Python's `>>>` prompt goes too, which does no harm.
std::string_view without_quote_marks(std::string_view line) {
    while (trim(line.substr(0, 4)).starts_with('>')) {
        line.remove_prefix(line.find('>') + 1);
        line.remove_prefix(line.starts_with(' ') ? 1 : 0);
    }
    return line;
}

} // namespace

std::string tidy_paste(std::string_view bytes) {
    const std::string decoded = decode_text(bytes);
    std::string text;
    text.reserve(decoded.size() + 1);
    std::string converted;
    for (std::string_view rest = decoded; !rest.empty();) {
        bool ascii = true;
        std::size_t size = 0;
        for (; size < rest.size() && rest[size] != '\n' && rest[size] != '\r'; ++size) {
            ascii = ascii && static_cast<unsigned char>(rest[size] - 1) < 0x7F;
        }
        std::string_view line = rest.substr(0, size);
        rest.remove_prefix(std::min(rest.size(), size + (rest.substr(size).starts_with("\r\n") ? 2 : 1)));
        if (!ascii) {
            converted.clear();
            append_plain_characters(converted, line);
            line = converted;
        }
        append_without_marks(text, without_quote_marks(without_stamp(without_quote_marks(line))));
        // A run of blank lines says no more than one.
        text += text.ends_with("\n\n") ? "" : "\n";
    }
    return text;
}

} // namespace cudacheck
