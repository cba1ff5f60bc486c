#include "login_file.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/core/text.hpp"

#include <fmt/core.h>

namespace cudacheck::net {
namespace {

/// Python before 3.11 knows no quotes, so they are used only where they must be.
std::string netrc_word(const std::string& text) {
    if (!text.empty() && !any_of(text, is_space) && !contains(text, "\\") && !text.starts_with('"')) {
        return text;
    }
    return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::string users_netrc(const Host& host) {
    const std::string home = host.variable(host.is_windows() ? "USERPROFILE" : "HOME").value_or("");
    for (const std::string& path :
         {host.variable("NETRC").value_or(""), join_path(home, ".netrc"), join_path(home, "_netrc")}) {
        if (const Result<std::string> text = host.read(path); text && is_absolute_path(path)) {
            return *text + "\n\n";
        }
    }
    return "";
}

} // namespace

LoginFile::LoginFile(const Host& host, WritableHost& disk, std::vector<Login> logins, const std::string& index)
    : disk_(disk) {
    if (logins.empty()) {
        return;
    }
    // Of several entries for a host the last counts. Without an index that is the first login, the mirror's.
    std::reverse(logins.begin(), logins.end());
    const auto fit = [&](const Login& login) {
        return index.starts_with(without_final_slashes(login.address)) ? login.address.size() : 0;
    };
    std::stable_sort(logins.begin(), logins.end(), [&](const Login& a, const Login& b) { return fit(a) < fit(b); });
    std::string text = users_netrc(host);
    for (const Login& login : logins) {
        text += fmt::format("machine {} login {} password {}\n", login.host, netrc_word(login.user),
                            netrc_word(login.password));
    }
    const Result<std::string> folder = disk.make_temporary_folder();
    const Result<Done> written = folder ? disk.write(join_path(*folder, "netrc"), text) : folder.error();
    if (!written) {
        throw InputError("cannot write the file that passes logins on: " + written.error().message);
    }
    folder_ = *folder;
}

LoginFile::~LoginFile() {
    if (!folder_.empty()) {
        static_cast<void>(disk_.remove(folder_));
    }
}

void LoginFile::add_to(decltype(Command::environment)& environment) const {
    if (!folder_.empty()) {
        environment.emplace_back("NETRC", join_path(folder_, "netrc"));
    }
}

} // namespace cudacheck::net
