#include "app/install/dpkg_changes.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/detector/system/dpkg_status.hpp"

#include <fmt/core.h>

#include <map>

namespace cudacheck::dpkg_changes {
namespace {

/// From "libcuda1:amd64" to its version.
using Versions = std::map<std::string, std::string, std::less<>>;

Versions installed_packages(const Host& host) {
    Versions versions;
    const std::string status = host.read(dpkg_status_file).value_or("");
    for (const DpkgEntry& entry : dpkg_entries(status)) {
        if (entry.is_present() && !entry.name().empty()) {
            versions[fmt::format("{}:{}", entry.name(), entry.field("Architecture"))] = entry.field("Version");
        }
    }
    return versions;
}

std::string list_file(const Journal& journal, std::size_t number) {
    return join_path(journal.folder, fmt::format("packages-before-{}", number));
}

/// It may be the running one by the time of an undo.
bool is_kernel(std::string_view name) {
    const std::string_view modules = after(name, "linux-modules-").value_or("");
    return name.starts_with("linux-image-") ||
           (!modules.empty() && (is_digit(modules.front()) || modules.starts_with("extra")));
}

} // namespace

Result<Done> before_step(const Host& host, WritableHost& disk, const Journal& journal, std::size_t number) {
    std::string text;
    for (const auto& [name, version] : installed_packages(host)) {
        text += fmt::format("{} {}\n", name, version);
    }
    return disk.write(list_file(journal, number), text);
}

void after_step(const Host& host, Journal& journal, std::size_t number) {
    const std::string earlier = host.read(list_file(journal, number)).value_or("");
    Versions now = installed_packages(host);
    // Without both lists, every package would seem to be new or gone.
    if (earlier.empty() || now.empty()) {
        return;
    }
    shell::ScriptStep& step = journal.steps[number - 1];
    // An earlier try of the step may have added some.
    std::erase_if(step.added_packages, [&](const std::string& name) { return !now.contains(name); });
    for (const std::string_view line : lines(earlier)) {
        const auto found = now.find(before(line, " "));
        if (found == now.end() || found->second != after(line, " ")) {
            if (!has(step.added_packages, std::string(before(line, " ")))) {
                add_once(step.replaced_packages, std::string(before(line, ":")));
            }
        }
        if (found != now.end()) {
            now.erase(found);
        }
    }
    for (const auto& [name, version] : now) {
        if (!is_kernel(name)) {
            add_once(step.added_packages, name);
        }
    }
}

} // namespace cudacheck::dpkg_changes
