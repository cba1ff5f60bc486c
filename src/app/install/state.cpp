#include "app/install/state.hpp"

#include "cudacheck/app/install.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

std::string required_folder(const Host& host, const char* variable) {
    std::string folder = host.variable(variable).value_or("");
    if (!is_absolute_path(folder)) {
        throw InputError(fmt::format("{} must name a folder, for the journal", variable));
    }
    return folder;
}

std::string user_folder(const Host& host, const char* xdg_variable, const char* below_home) {
    if (host.is_windows()) {
        return join_path(required_folder(host, "LOCALAPPDATA"), "cudacheck");
    }
    const std::string chosen = host.variable(xdg_variable).value_or("");
    return join_path(is_absolute_path(chosen) ? chosen : join_path(required_folder(host, "HOME"), below_home),
                     "cudacheck");
}

std::string state_folder(const Host& host) {
    return join_path(user_folder(host, "XDG_STATE_HOME", ".local/state"), "install");
}

} // namespace

std::unique_ptr<LockedFile> lock_installs(const Host& host, WritableHost& disk) {
    const std::string folder = state_folder(host);
    // Backups of start-up files, and addresses in the log, may hold passwords.
    if (const Result<Done> made = disk.make_private_folder(folder); !made) {
        throw InputError("cannot make the folder for the journal: " + made.error().message);
    }
    auto lock = disk.lock(join_path(folder, "lock"));
    if (!lock) {
        throw InputError("cannot lock " + lock.error().message);
    }
    if (*lock == nullptr) {
        throw InputError("another cudacheck install, fix or undo is running; wait for it to end");
    }
    return std::move(*lock);
}

namespace install_state {

std::string journal_path(const Host& host) { return join_path(state_folder(host), "journal.json"); }

std::string download_folder(const Host& host, const std::string& named) {
    std::string folder =
        named.empty() ? join_path(user_folder(host, "XDG_CACHE_HOME", ".cache"), "downloads") : full_path(host, named);
    if (host.exists(folder) && !host.is_folder(folder)) {
        throw InputError(folder + " is not a folder");
    }
    return folder;
}

std::vector<std::string> journal_paths(const Host& host) {
    std::vector<std::string> folders = host.children(state_folder(host), "2");
    // "2026-12-25-10" comes after "2026-12-25-9".
    const auto order = [](const std::string& folder) {
        return Version::parse(replace_all(file_name(folder), "-", "."));
    };
    std::sort(folders.begin(), folders.end(), [&](const auto& a, const auto& b) { return order(a) > order(b); });
    std::vector<std::string> paths{journal_path(host)};
    for (const std::string& folder : folders) {
        append(paths, {join_path(folder, "journal.json"), join_path(folder, "earlier-journal.json")});
    }
    std::erase_if(paths, [&](const std::string& path) { return !host.exists(path); });
    return paths;
}

std::string undo_program(const Journal& journal) { return join_path(journal.folder, "keep_packages.py"); }

std::string run_name(const Journal& journal) { return file_name(journal.folder); }

std::string machine_text(const Host& host, const System& system) {
    return printable(fmt::format("{} {} {} {}", host.identity().host_name, system.id,
                                 system.version ? system.version->str() : "", name_of(host.identity().arch)));
}

std::string full_path(const Host& host, const std::string& path) {
    if (path == "~" || path.starts_with("~/") || (host.is_windows() && path.starts_with("~\\"))) {
        return normal_path(required_folder(host, host.is_windows() ? "USERPROFILE" : "HOME") + path.substr(1));
    }
    return is_absolute_path(path) ? path : normal_path(join_path(host.identity().working_folder, path));
}

std::string boot_id(const Host& host) {
    constexpr const char* windows_key =
        R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management\PrefetchParameters)";
    const Result<std::string> text =
        host.is_windows() ? host.registry_value(windows_key, "BootId") : host.read("/proc/sys/kernel/random/boot_id");
    return std::string(trim(text.value_or("")));
}

Result<std::string> open_folder(const Host& host, WritableHost& disk) {
    std::string folder;
    for (int number = 1; folder.empty() || host.exists(folder); ++number) {
        folder = join_path(state_folder(host), fmt::format("{}-{}", host.today().str(), number));
    }
    Result<Done> result = disk.make_folder(folder);
    if (result && host.exists(journal_path(host))) {
        result = disk.rename(journal_path(host), join_path(folder, "earlier-journal.json"));
    }
    return result ? Result<std::string>(folder) : result.error();
}

} // namespace install_state
} // namespace cudacheck
