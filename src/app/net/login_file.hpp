#pragma once

#include "cudacheck/core/login.hpp"
#include "cudacheck/host/host.hpp"
#include "cudacheck/host/writable_host.hpp"

namespace cudacheck::net {

/// A private netrc file, from which pip and uv take logins. It holds the user's own entries too, and is removed
/// with this object.
class LoginFile {
public:
    /// The format has one login for each host, so where they differ the one for `index` is taken.
    /// Throws an `InputError` if the file cannot be written.
    LoginFile(const Host& host, WritableHost& disk, std::vector<Login> logins, const std::string& index);
    LoginFile(const LoginFile&) = delete;
    LoginFile& operator=(const LoginFile&) = delete;
    ~LoginFile();

    /// Points a program at the file. There is none without a login.
    void add_to(decltype(Command::environment)& environment) const;

private:
    WritableHost& disk_;
    std::string folder_;
};

} // namespace cudacheck::net
