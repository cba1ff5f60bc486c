#include "cudacheck/core/lists.hpp"
#include "cudacheck/shell/lines.hpp"

namespace cudacheck::shell {

Lines guarded_for_sh(const Lines& commands, const Safeguard& guard) {
    if (guard.empty()) {
        return commands;
    }
    // A shell takes a signal only once its command has ended, so the outer one waits until all is put back. The
    // inner one does that even if the outer one is killed.
    Lines lines{"trap 'exit 1' HUP INT QUIT TERM", "(", "trap 'exit 1' HUP INT PIPE QUIT TERM"};
    append(lines, guard.before);
    append(lines,
           {"# shellcheck disable=SC2317", "put_back() {", "trap '' HUP INT PIPE QUIT TERM; trap - EXIT; set +e"});
    append(lines, guard.put_back);
    // Signals call it too: a plain `exit` on a second signal could end the shell before the function's first line.
    append(lines, {R"(exit "$1")", "}", "trap 'put_back 1' HUP INT PIPE QUIT TERM; trap 'put_back $?' EXIT"});
    append(lines, commands);
    append(lines, guard.after);
    append(lines, {"trap - EXIT", ")", "trap - HUP INT QUIT TERM"});
    return lines;
}

Lines guarded_for_powershell(const Lines& commands, const Safeguard& guard, const std::string& on_failure) {
    Lines lines;
    // PowerShell goes on when a program fails.
    const auto add_checked = [&](const Lines& more) {
        for (const std::string& command : more) {
            append(lines, {command, on_failure});
        }
    };
    if (guard.empty()) {
        add_checked(commands);
        return lines;
    }
    add_checked(guard.before);
    append(lines, {"$changed = $false", "try {"});
    add_checked(commands);
    add_checked(guard.after);
    // `finally` also runs after `exit` and Ctrl-C.
    append(lines, {"$changed = $true", "} finally { if (-not $changed) {"});
    append(lines, guard.put_back);
    lines.emplace_back("} }");
    return lines;
}

} // namespace cudacheck::shell
