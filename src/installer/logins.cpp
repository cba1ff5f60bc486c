#include "installer/logins.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "installer/shell.hpp"

#include <fmt/core.h>

namespace cudacheck {

const Login* mirror_login(const InstallOptions& options) {
    return find_first(options.logins, [&](const Login& login) { return login.address == options.mirror; });
}

bool has_index_login(const InstallOptions& options) {
    return any_of(options.logins, [&](const Login& login) {
        return login.address == options.torch_index || login.address == options.index_url;
    });
}

void store_login(Step& step, const Login& login, const std::string& format, const std::string& file, LoginPlace place,
                 const System& system) {
    constexpr std::string_view program =
        R"({ for (i = 1; i <= NF; i++) { if (key == "machine") here = $i == host; else if (here) value[key] = $i; )"
        R"(key = key == "" && $i ~ /^(machine|login|password)$/ ? $i : "" } } )"
        R"(END { printf format, value["login"], value["password"] })";
    const std::string store = fmt::format("mkdir -p {0} && umask 077 && touch {1} && chmod 600 {1} && cat {2} {1}",
                                          parent_path(file), file, place == LoginPlace::WholeFile ? ">" : ">>");
    step.commands.push_back(fmt::format(
        R"({} "${{NETRC:-$HOME/.netrc}}" | {})",
        shell::command(system, {"awk", "-v", "host=" + login.host, "-v", "format=" + format, std::string(program)}),
        shell::as_root(system, shell::command(system, {"sh", "-c", store}))));
    add_once(step.edits, file);
    add_once(step.addresses, login.address);
}

} // namespace cudacheck
