#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/host/writable_host.hpp"
#include "cudacheck/installer/installer.hpp"

namespace cudacheck {

/// A private netrc file, from which pip and uv take logins. It holds the user's own entries too, and is removed
/// with this object.
class LoginFile {
public:
    /// Takes the site's logins for these addresses. The format has one for each host, so where they differ the earlier
    /// address wins. Throws an `InputError` if the file cannot be written.
    LoginFile(const Host& host, WritableHost& disk, const InstallSite& site, const std::vector<std::string>& addresses);
    LoginFile(const LoginFile&) = delete;
    LoginFile& operator=(const LoginFile&) = delete;
    ~LoginFile();

    /// Points a program at the file. There is none without a login.
    void add_to(decltype(Command::environment)& environment) const;

private:
    WritableHost& disk_;
    std::string folder_;
};

} // namespace cudacheck
