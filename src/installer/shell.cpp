#include "installer/shell.hpp"

#include "cudacheck/core/text.hpp"
#include "cudacheck/model/redacted.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cudacheck::shell {
namespace {

constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }

bool holds_only(std::string_view word, std::string_view punctuation) {
    return !word.empty() && std::all_of(word.begin(), word.end(), [&](char c) {
        return is_alphanumeric(c) || punctuation.find(c) != std::string_view::npos;
    });
}

// zsh expands a word that starts with `=`.
bool is_plain_for_posix(std::string_view word) { return holds_only(word, "_-+=:,./@") && word.front() != '='; }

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

/// A character that cmd or PowerShell acts on even between double quotes.
struct Hazard {
    int code = 0;
    std::size_t bytes = 0;
};

Hazard hazard_at(std::string_view text) {
    if (is_control(text.front()) || contains("$\"%!`", text.substr(0, 1))) {
        return {text.front(), 1};
    }
    // PowerShell takes the typographic quotes, U+2018 to U+201E, for quotes.
    if (text.size() >= 3 && text.starts_with("\xE2\x80")) {
        const int code = 0x2000 + (static_cast<unsigned char>(text[2]) & 0x3f);
        if (code >= 0x2018 && code <= 0x201e) {
            return {code, 3};
        }
    }
    return {};
}

bool has_hazard(std::string_view text) {
    for (; !text.empty(); text.remove_prefix(1)) {
        if (hazard_at(text).bytes > 0) {
            return true;
        }
    }
    return false;
}

bool starts_at_windows_home(std::string_view word) { return word.starts_with("~/") || word.starts_with("~\\"); }

// PowerShell splits `-name.x` and `-name:x` in two.
bool is_plain_for_windows(std::string_view word) {
    const bool splits = word.starts_with('-') && word.find_first_of(".:") != std::string_view::npos;
    return holds_only(word, "_-+=:./\\") && !splits;
}

bool fits_double_quotes(std::string_view word) {
    return !word.empty() && !has_hazard(word) && !contains(word, redacted::user) && !word.ends_with('\\') &&
           !starts_at_windows_home(word);
}

/// A snapshot's placeholder for its owner's name becomes the shell's own word for it.
std::optional<std::string> with_own_name(std::string_view word, std::string (*quote_part)(std::string_view)) {
    const auto tail = after(word, redacted::user);
    if (!tail) {
        return std::nullopt;
    }
    const std::string_view head = before(word, redacted::user);
    return (head.empty() ? "" : quote_part(head)) + "\"$USER\"" + (tail->empty() ? "" : quote_part(*tail));
}

std::string powershell_call(const std::vector<std::string>& words) {
    std::string call = "&";
    for (const std::string& word : words) {
        call += " " + (is_plain_for_windows(word) && word.starts_with('-') ? word : quote_powershell(word));
    }
    return call;
}

std::string windows_command(const std::vector<std::string>& words) {
    // A quoted program is a string to PowerShell, and its `&` is a separator to cmd.
    if (!is_plain_for_windows(words.front()) || !std::all_of(words.begin(), words.end(), fits_double_quotes)) {
        return powershell(powershell_call(words));
    }
    std::vector<std::string> quoted;
    quoted.reserve(words.size());
    for (const std::string& word : words) {
        quoted.push_back(is_plain_for_windows(word) ? word : '"' + word + '"');
    }
    return join(quoted, " ");
}

} // namespace

std::string quote(std::string_view word) {
    if (const auto named = with_own_name(word, quote)) {
        return *named;
    }
    if (word == "~" || word == "~/") {
        return "~";
    }
    const std::string home = word.starts_with("~/") ? "~/" : "";
    word.remove_prefix(home.size());
    if (is_plain_for_posix(word)) {
        return home + std::string(word);
    }
    return home + (std::any_of(word.begin(), word.end(), is_control) ? printf_word(word) : single_quoted(word));
}

std::string quote_fish(std::string_view word) {
    if (const auto named = with_own_name(word, quote_fish)) {
        return *named;
    }
    const std::string home = word.starts_with("~/") ? "~/" : "";
    word.remove_prefix(home.size());
    if (is_plain_for_posix(word)) {
        return home + std::string(word);
    }
    std::string quoted = home + "'";
    for (const char c : word) {
        if (is_control(c)) {
            quoted += fmt::format("'\\x{:02x}'", static_cast<int>(c));
        } else {
            quoted += c == '\\' || c == '\'' ? std::string{'\\', c} : std::string{c};
        }
    }
    return quoted + "'";
}

std::string quote_powershell(std::string_view word) {
    std::string text = "'";
    bool is_expression = starts_at_windows_home(word);
    if (is_expression) {
        text = "[Environment]::GetFolderPath('UserProfile') + '\\";
        word.remove_prefix(2);
    }
    while (!word.empty()) {
        const Hazard hazard = hazard_at(word);
        if (hazard.bytes > 0) {
            text += fmt::format("' + [char]{} + '", hazard.code);
            is_expression = true;
        } else {
            text.append(word.front() == '\'' ? 2 : 1, word.front());
        }
        word.remove_prefix(std::max<std::size_t>(hazard.bytes, 1));
    }
    is_expression = is_expression || contains(text, redacted::user);
    text = replace_all(text, redacted::user, "' + [Environment]::UserName + '");
    return is_expression ? "(" + text + "')" : text + "'";
}

std::string command(const System& system, const std::vector<std::string>& words) {
    if (system.is_windows()) {
        return windows_command(words);
    }
    std::vector<std::string> quoted;
    quoted.reserve(words.size());
    for (const std::string& word : words) {
        quoted.push_back(quote(word));
    }
    return join(quoted, " ");
}

std::string command(const System& system, const std::vector<Variable>& variables,
                    const std::vector<std::string>& words) {
    if (variables.empty()) {
        return command(system, words);
    }
    std::string settings;
    for (const auto& [name, value] : variables) {
        settings += system.is_windows() ? fmt::format("Set-Item Env:{} {}; ", name, quote_powershell(value))
                                        : fmt::format("{}={} ", name, quote(value));
    }
    return system.is_windows() ? powershell(settings + powershell_call(words)) : settings + command(system, words);
}

std::string powershell(std::string_view script) {
    const std::string body = has_hazard(script) || script.ends_with('\\')
                                 ? "Invoke-Expression " + quote_powershell(script)
                                 : std::string(script);
    return fmt::format(R"(powershell -NoProfile -Command "Set-Variable ErrorActionPreference Stop; {}")", body);
}

std::string write_as_root(const System& system, const std::vector<std::string>& lines, const std::string& file) {
    return fmt::format(R"(printf '%s\n' {} | {} >/dev/null)", command(system, lines),
                       as_root(system, "tee " + quote(file)));
}

std::string powershell_list(const std::vector<std::string>& items) {
    std::string list;
    for (const std::string& item : items) {
        list += (list.empty() ? "" : ", ") + quote_powershell(item);
    }
    return list;
}

std::string as_root(const System& system, const std::string& line) {
    return system.user.is_root || system.is_windows() ? line : "sudo " + line;
}

} // namespace cudacheck::shell
