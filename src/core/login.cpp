#include "cudacheck/core/login.hpp"

#include "cudacheck/core/text.hpp"

namespace cudacheck {
namespace {

std::string percent_decoded(std::string_view text) {
    constexpr int hexadecimal = 16;
    std::string decoded;
    for (std::size_t place = 0; place < text.size(); ++place) {
        const std::string_view digits = text.substr(place + 1, 2);
        const bool is_escape =
            text[place] == '%' && digits.size() == 2 && is_alphanumeric(digits[0]) && is_alphanumeric(digits[1]);
        const auto code = is_escape ? parse_integer(digits, hexadecimal) : std::nullopt;
        decoded += code ? static_cast<char>(*code) : text[place];
        place += code ? 2 : 0;
    }
    return decoded;
}

/// The length of the login, with its `@`, that the text after a `://` starts with.
std::size_t login_length(std::string_view rest) {
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n"));
    const std::string_view authority = before(word, "/");
    // What follows a colon and is no port of a host is a password, which people also type with its slashes unescaped.
    const auto port = after(authority, ":");
    const std::string_view name = before(authority, ":");
    const bool is_host = port && parse_integer(*port) && (contains(name, ".") || name == "localhost");
    const bool is_cut = port && !is_host && !contains(authority, "@") && !authority.starts_with('[');
    const std::size_t at = (is_cut ? word : authority).rfind('@');
    return at == std::string_view::npos ? 0 : at + 1;
}

} // namespace

std::optional<Login> Login::of(std::string_view address) {
    const std::string_view rest = after(address, "://").value_or("");
    const std::size_t length = login_length(rest);
    if (length == 0) {
        return std::nullopt;
    }
    const std::string_view login = rest.substr(0, length - 1);
    const std::string_view place = before(rest.substr(length), "/");
    return Login{.address = std::string(before(address, "://")) + "://" + std::string(rest.substr(length)),
                 .host = lowercase(place.starts_with('[') ? before(place.substr(1), "]") : before(place, ":")),
                 .user = percent_decoded(before(login, ":")),
                 .password = percent_decoded(after(login, ":").value_or(""))};
}

std::string without_logins(std::string_view text) {
    std::string result;
    while (const auto rest = after(text, "://")) {
        result += text.substr(0, text.size() - rest->size());
        text = rest->substr(login_length(*rest));
    }
    return result.append(text);
}

} // namespace cudacheck
