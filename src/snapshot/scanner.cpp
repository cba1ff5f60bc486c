#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/host/decode.hpp"
#include "cudacheck/snapshot/snapshot.hpp"
#include "snapshot/texts.hpp"

#include <fmt/core.h>
#include <utility>

namespace cudacheck {
namespace {

constexpr std::size_t largest_snapshot = std::size_t{8} << 20U;

bool names_kind(std::string_view text) {
    static const std::string quoted = fmt::format("\"{}\"", snapshot::kind);
    return contains(text, quoted);
}

/// Takes " 12: " or "node7: " off a line.
std::string take_label(std::string_view& line) {
    const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
    std::size_t end = start;
    while (end < line.size() && (is_alphanumeric(line[end]) || contains("._-", line.substr(end, 1)))) {
        ++end;
    }
    const std::string_view colon = line.substr(end, 2);
    if (end == start || (colon != ": " && colon != ":" && colon != ":{")) {
        return "";
    }
    std::string label(line.substr(start, end - start));
    line.remove_prefix(end + (colon == ": " ? 2 : 1));
    return label;
}

/// Without what may stand between documents: the marks of a list, a code span and a quotation.
std::string_view from_content(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(" \t[],`>"), text.size()));
}

bool opens_object(std::string_view text) {
    const std::string_view inside = trim(text.substr(std::min<std::size_t>(text.size(), 1)));
    return text.starts_with('{') && (inside.empty() || inside.starts_with('"') || inside.starts_with('}'));
}

} // namespace

void SnapshotScanner::feed(std::string_view text) {
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        read_line(partial_line_.append(text.substr(0, end)));
        partial_line_.clear();
        text.remove_prefix(end + 1);
    }
    partial_line_.append(text);
}

void SnapshotScanner::finish() {
    read_line(partial_line_);
    for (auto& [label, channel] : channels_) {
        close(label, channel);
        const bool is_chatter = label == "srun" && !channel.stray.starts_with("error");
        if (!channel.gave_any && !label.empty() && !channel.stray.empty() && !is_chatter) {
            take_({label, channel.first_line, Error{"no snapshot, but: " + channel.stray, Error::Kind::NotFound}});
        }
    }
}

void SnapshotScanner::read_line(std::string_view line) {
    ++line_;
    line.remove_prefix(line.starts_with("\xEF\xBB\xBF") ? 3 : line.starts_with("> ") ? 2 : 0);
    while (line.ends_with('\r')) {
        line.remove_suffix(1);
    }
    const std::string_view whole = line;
    const std::string label = take_label(line);
    Channel& channel = channels_[label];
    if (pass_ && channel.depth == 0 && !opens_object(from_content(line))) {
        pass_(whole);
    }
    if (channel.depth > 0 && names_kind(line)) {
        // A document that was cut ends where the next one starts.
        if (from_content(line).starts_with('{')) {
            close(label, channel);
        } else if (names_kind(channel.document)) {
            channel.document.erase(channel.document.find_last_not_of("{\n ") + 1);
            close(label, channel);
            extend(label, channel, "{");
        }
    }
    if (channel.depth > 0) {
        // srun breaks a long line anywhere, and labels each piece.
        channel.document += label.empty() ? "\n" : "";
        line = extend(label, channel, line);
    }
    for (line = from_content(line); opens_object(line);) {
        line = from_content(extend(label, channel, line));
    }
    if (names_kind(line)) {
        channel.gave_any = true;
        take_({label, line_, Error{"the start of the snapshot is missing, or other text precedes it on its line"}});
    } else if (!line.empty() && channel.stray.empty()) {
        channel.stray = printable(line.substr(0, 120));
        channel.first_line = line_;
    }
}

std::string_view SnapshotScanner::extend(const std::string& label, Channel& channel, std::string_view text) {
    if (channel.depth == 0) {
        channel.first_line = line_;
    }
    std::size_t used = 0;
    while (used < text.size() && (used == 0 || channel.depth > 0)) {
        if (channel.in_string && !channel.escaped) {
            // Most of a snapshot is in strings, where only two characters matter.
            const auto matters = [](char c) { return c == '"' || c == '\\'; };
            used = static_cast<std::size_t>(std::find_if(text.begin() + used, text.end() - 1, matters) - text.begin());
        }
        const char c = text[used++];
        if (channel.in_string) {
            channel.in_string = channel.escaped || c != '"';
            channel.escaped = !channel.escaped && c == '\\';
        } else {
            channel.in_string = c == '"';
            channel.depth += c == '{' ? 1 : c == '}' ? -1 : 0;
        }
    }
    channel.document += text.substr(0, used);
    if (channel.depth == 0 || channel.document.size() > largest_snapshot) {
        close(label, channel);
    }
    return text.substr(used);
}

void SnapshotScanner::close(const std::string& label, Channel& channel) {
    if (channel.document.empty()) {
        return;
    }
    // An assignment would keep the buffer of every label.
    const Channel closed = std::exchange(channel, {.gave_any = true});
    Result<Machine> machine = closed.document.size() > largest_snapshot ? Error{"too large for a snapshot"}
                                                                        : parse_snapshot(closed.document, tables_);
    if (!machine && !names_kind(closed.document)) {
        machine = Error{machine.error().message, Error::Kind::NotFound};
    }
    take_({label, closed.first_line, std::move(machine)});
}

void refuse_broken_json(std::string_view bytes, const std::string& name) {
    if (bytes.size() > largest_snapshot) {
        return;
    }
    const std::string decoded = decode_text(bytes);
    const std::string_view text = trim(decoded);
    if (!opens_object(text) || parse_json(before(text, "\n"))) {
        return;
    }
    if (const auto json = parse_json(text); !json && !contains(json.error().message, "expected end of input")) {
        throw InputError(fmt::format("{}: {}", name, json.error().message));
    }
}

std::optional<EmbeddedSnapshot> snapshot_in(std::string_view bytes, const std::string& name, const Tables& tables) {
    const std::string text = decode_text(bytes);
    std::optional<Machine> only;
    std::string other_text;
    const auto take = [&](SnapshotScanner::Found found) {
        if (found.machine && only) {
            throw InputError(name + " holds several snapshots; `cudacheck fleet` reads those");
        }
        if (found.machine) {
            only = std::move(*found.machine);
        } else if (!found.machine.not_found()) {
            const std::string start = found.line > 1 ? fmt::format(", in the JSON from line {}", found.line) : "";
            throw InputError(fmt::format("{}{}: {}", name, start, found.machine.error().message));
        }
    };
    if (names_kind(text)) {
        SnapshotScanner scanner(tables, take, [&](std::string_view line) { other_text.append(line).push_back('\n'); });
        scanner.feed(text);
        scanner.finish();
    }
    if (!only) {
        return std::nullopt;
    }
    return EmbeddedSnapshot{std::move(*only), std::move(other_text)};
}

} // namespace cudacheck
