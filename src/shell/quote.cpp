#include "cudacheck/shell/quote.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/utf8.hpp"
#include "cudacheck/model/action.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {
namespace {

/// A mark of `shell_value` in each dialect. PowerShell's stands between double quotes.
struct Expansion {
    std::string_view mark;
    std::string_view posix;
    std::string_view fish;
    std::string_view powershell;
};

constexpr auto expansions = std::to_array<Expansion>({
    {shell_value::home, R"("$HOME")", R"("$HOME")", "${HOME}"},
    {shell_value::working_folder, R"("$PWD")", R"("$PWD")", "${PWD}"},
    {shell_value::kernel_release, R"x("$(uname -r)")x", "(uname -r)", ""},
    {shell_value::netrc_file, R"("${NETRC:-$HOME/.netrc}")", R"("$HOME"/.netrc)", ""},
    {shell_value::anything, "*", "*", "*"},
    {shell_value::user, R"("$USER")", R"("$USER")", "$([Environment]::UserName)"},
});

const Expansion* expansion_at(std::string_view text) {
    return find_first(expansions, [&](const Expansion& one) { return text.starts_with(one.mark); });
}

constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }

bool holds_only(std::string_view word, std::string_view punctuation) {
    return !word.empty() && all_of(word, [&](char c) { return is_alphanumeric(c) || has(punctuation, c); });
}

std::string single_quoted(std::string_view word) { return "'" + replace_all(word, "'", R"('\'')") + "'"; }

/// Keeps control characters out of the line. Final line breaks stay as they are: a substitution would drop them.
std::string printf_word(std::string_view word) {
    const std::size_t end = word.find_last_not_of('\n') + 1;
    std::string format;
    for (const char c : word.substr(0, end)) {
        const bool special = is_control(c) || contains(R"(\%'-)", {&c, 1});
        format += special ? fmt::format("\\{:03o}", static_cast<int>(c)) : std::string(1, c);
    }
    return fmt::format(R"x("$(printf '{}')"{})x", format, end < word.size() ? single_quoted(word.substr(end)) : "");
}

std::string fish_literal(std::string_view word) {
    std::string quoted = "'";
    for (const char c : word) {
        if (is_control(c)) {
            quoted += fmt::format("'\\x{:02x}'", static_cast<int>(c));
        } else {
            quoted += c == '\\' || c == '\'' ? std::string{'\\', c} : std::string{c};
        }
    }
    return quoted + "'";
}

std::string unix_literal(std::string_view word, Dialect dialect) {
    // zsh expands a word that starts with `=`.
    if (holds_only(word, "_-+=:,./@") && word.front() != '=') {
        return std::string(word);
    }
    if (dialect == Dialect::Fish) {
        return fish_literal(word);
    }
    return any_of(word, is_control) ? printf_word(word) : single_quoted(word);
}

std::string unix_word(std::string_view word, Dialect dialect) {
    if (word == "~" || word == "~/") {
        return "~";
    }
    std::string quoted = word.starts_with("~/") ? "~/" : "";
    word.remove_prefix(quoted.size());
    std::size_t start = 0;
    for (std::size_t at = 0; at < word.size(); ++at) {
        if (const Expansion* expansion = expansion_at(word.substr(at))) {
            quoted += at > start ? unix_literal(word.substr(start, at - start), dialect) : "";
            quoted += dialect == Dialect::Fish ? expansion->fish : expansion->posix;
            start = at + expansion->mark.size();
            at = start - 1;
        }
    }
    return start < word.size() || quoted.empty() ? quoted + unix_literal(word.substr(start), dialect) : quoted;
}

} // namespace

Dialect dialect_of(const System& system) {
    if (system.is_windows()) {
        return Dialect::PowerShell;
    }
    return system.user.shell == "fish" ? Dialect::Fish : Dialect::Posix;
}

std::string powershell_string(std::string_view word) {
    // Both forms are made: between single quotes, and between double ones for where something is expanded.
    std::string literal;
    std::string expanded;
    bool expands = word.starts_with("~/") || word.starts_with("~\\");
    if (expands) {
        expanded = "$HOME\\";
        word.remove_prefix(2);
    }
    while (!word.empty()) {
        if (const Expansion* expansion = expansion_at(word)) {
            expands = expands || expansion->mark != shell_value::anything;
            literal += expansion->powershell;
            expanded += expansion->powershell;
            word.remove_prefix(expansion->mark.size());
            continue;
        }
        const auto [code, size] = utf8::first(word);
        const std::string text(word.substr(0, std::max<std::size_t>(size, 1)));
        // PowerShell takes the typographic quotes for quotes.
        const bool is_single = code == '\'' || (code >= 0x2018 && code <= 0x201b);
        const bool is_special = code == '"' || code == '$' || code == '`' || (code >= 0x201c && code <= 0x201e);
        expands = expands || is_control(text.front());
        literal += is_single ? text + text : text;
        expanded += is_control(text.front()) ? fmt::format("$([char]{})", static_cast<int>(code))
                    : is_special             ? "`" + text
                                             : text;
        word.remove_prefix(text.size());
    }
    return expands ? '"' + expanded + '"' : "'" + literal + "'";
}

std::string quote(std::string_view word, Dialect dialect) {
    if (dialect != Dialect::PowerShell) {
        return unix_word(word, dialect);
    }
    // PowerShell splits `-name.x` and `-name:x` in two.
    const bool splits = word.starts_with('-') && word.find_first_of(".:") != std::string_view::npos;
    return holds_only(word, "_-+=:./\\") && !splits ? std::string(word) : powershell_string(word);
}

} // namespace cudacheck::shell
