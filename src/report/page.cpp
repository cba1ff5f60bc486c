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

std::vector<std::string> needs_of(const Step& step) {
    std::int64_t bytes = 0;
    for (const Download& download : step.downloads) {
        bytes += download.size.value_or(0);
    }
    const std::array<std::pair<bool, std::string>, 8> needs{{{step.manual, "by hand"},
                                                             {bytes > 0, human_size(bytes)},
                                                             {step.root, "as administrator"},
                                                             {step.licence, "accepts NVIDIA's licence"},
                                                             {step.removes, "removes software"},
                                                             {step.stops_desktop, "stops the desktop"},
                                                             {step.stops_containers, "stops running containers"},
                                                             {step.reboot, "needs a reboot"}}};
    std::vector<std::string> names;
    for (const auto& [applies, name] : needs) {
        if (applies) {
            names.push_back(name);
        }
    }
    // A sentence of advice is plainly for a person.
    const bool is_advice = step.manual && names.size() == 1 && step.note.empty() && step.commands.empty();
    return is_advice ? std::vector<std::string>() : names;
}

/// Each download step defines this function, so that it can be copied alone. A shell reads on after `;` and `||`,
/// neither of which the function has in quotes.
void write_fetch_function(Page& page, std::string_view definition, int indent) {
    const std::string pieces = replace_all(replace_all(definition, "; ", "; \n"), "|| ", "|| \n");
    std::string line;
    for (const std::string_view piece : lines(pieces)) {
        if (!line.empty() && indent + columns_of(line) + columns_of(piece) > page.style().width) {
            page.pad_to(indent).put(line.substr(0, line.find_last_not_of(' ') + 1), Colour::Dim).end_line();
            line = "  ";
        }
        line += piece;
    }
    page.pad_to(indent).put(line, Colour::Dim).end_line();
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
    // The lines of a here-document keep their own margin, or its end would not be recognised.
    const bool several = contains(line, "\n");
    for (const std::string_view part : lines(line)) {
        pad_to(several ? 0 : indent).put(part).end_line();
    }
    return *this;
}

void write_step(Page& page, const Step& step, int indent) {
    const std::vector<std::string> needs = needs_of(step);
    page.wrap(step.title + (needs.empty() ? "" : " (" + join(needs, ", ") + ")"), indent);
    for (const std::string_view line : lines(step.note)) {
        page.paragraph(line, indent, Colour::Dim);
    }
    for (const std::string& command : step.commands) {
        if (command.starts_with("fetch() {")) {
            write_fetch_function(page, command, indent);
        } else {
            page.command(command, indent);
        }
    }
}

} // namespace cudacheck
