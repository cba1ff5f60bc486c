#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cudacheck {

/// The `user:password@` of an address. It is never shown or stored, and a user's name alone may be a token.
struct Login {
    /// Without the login.
    std::string address;
    /// Without the port.
    std::string host;
    // Percent-decoded.
    std::string user;
    std::string password;

    /// Empty when the address has none.
    static std::optional<Login> of(std::string_view address);
};

/// `text` without the login of any address in it.
std::string without_logins(std::string_view text);

} // namespace cudacheck
