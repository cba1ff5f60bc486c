#include "cudacheck/download/login_file.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/core/text.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

/// Before 3.11, Python knows neither quotes nor backslashes in the file.
bool is_read_literally(const Machine& machine) {
    return machine.source == Machine::Source::Live && machine.python.is_present() &&
           machine.python->manager != PythonManager::Uv && machine.python->version &&
           *machine.python->version < Version{3, 11};
}

std::string netrc_word(const std::string& text, bool is_literal) {
    if (!text.empty() && (is_literal || (!any_of(text, is_space) && !contains(text, "\\") && !text.starts_with('"')))) {
        return text;
    }
    return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

/// The login whose address is the longest start of this one. Null when there is none.
const Login* login_for(const std::string& address, const std::vector<Login>& logins) {
    const Login* best = nullptr;
    for (const Login& login : logins) {
        if ((address + "/").starts_with(without_final_slashes(login.address) + "/") &&
            (best == nullptr || login.address.size() > best->address.size())) {
            best = &login;
        }
    }
    return best;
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

LoginFile::LoginFile(const Host& host, WritableHost& disk, const InstallSite& site,
                     const std::vector<std::string>& addresses)
    : disk_(disk) {
    const bool is_literal = is_read_literally(site.machine);
    std::string text;
    for (const std::string& address : addresses) {
        // Of several entries for a host the last counts.
        if (const Login* login = login_for(address, site.options.logins)) {
            text.insert(0, fmt::format("machine {} login {} password {}\n", login->host,
                                       netrc_word(login->user, is_literal), netrc_word(login->password, is_literal)));
        }
    }
    if (text.empty()) {
        return;
    }
    text.insert(0, users_netrc(host));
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

} // namespace cudacheck
