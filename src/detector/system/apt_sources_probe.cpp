#include "cudacheck/tables/linux_driver.hpp"
#include "detector/gpu/driver_probes.hpp"
#include "detector/small_files.hpp"

namespace cudacheck {
namespace {

/// The entries of a source list without their comments: lines, or the paragraphs of a `.sources` file.
std::vector<std::string> entries_of(std::string_view text, bool in_paragraphs) {
    std::vector<std::string> entries(1);
    for (const std::string_view line : lines(text)) {
        if (!in_paragraphs || trim(line).empty()) {
            entries.emplace_back();
        }
        entries.back().append(before(line, "#")).append("\n");
    }
    return entries;
}

bool is_checked_cuda_source(const std::string& entry) {
    const auto unchecked = {"trusted=yes", "Trusted: yes", "Enabled: no"};
    return contains(entry, "/compute/cuda/repos/") &&
           !any_of(unchecked, [&](const char* option) { return icontains(entry, option); });
}

/// The keyrings that apt checks this entry against.
std::vector<std::string> keyrings_of(const Host& host, const std::string& entry) {
    for (const char* option : {"signed-by=", "Signed-By:"}) {
        if (const auto named = words(after(entry, option).value_or("")); !named.empty()) {
            const auto paths = split(before(named.front(), "]"), ',');
            return {paths.begin(), paths.end()};
        }
    }
    std::vector<std::string> keyrings = host.children("/etc/apt/trusted.gpg.d");
    keyrings.emplace_back("/etc/apt/trusted.gpg");
    return keyrings;
}

/// A binary keyring holds a key's id as it is, in the key's signature of itself.
bool lacks_current_key(const ProbeInput& input, const std::vector<std::string>& keyrings) {
    const auto& table = input.tables.get<LinuxDriverTable>();
    // Newer repositories have keys of their own, so only the retired key, or no keyring at all, is proof.
    bool retired = all_of(
        keyrings, [&](const std::string& path) { return path.starts_with('/') && input.host.stat(path).not_found(); });
    for (const std::string& path : keyrings) {
        const auto keys = input.host.read(path);
        const bool may_hide_key =
            keys ? path.ends_with(".asc") && (icontains(path, "cuda") || icontains(path, "nvidia")) : !keys.not_found();
        if (may_hide_key || (keys && contains(*keys, table.current_apt_key))) {
            return false;
        }
        retired = retired || (keys && contains(*keys, table.retired_apt_key));
    }
    return retired;
}

} // namespace

Observation probe_apt_sources(const ProbeInput& input) {
    const Host& host = input.host;
    std::vector<std::string> lists = host.children("/etc/apt/sources.list.d");
    lists.emplace_back("/etc/apt/sources.list");
    std::erase_if(lists, [&](const std::string& path) {
        const bool in_paragraphs = path.ends_with(".sources");
        const std::string text = in_paragraphs || path.ends_with(".list") ? text_of(host, path) : "";
        return !any_of(entries_of(text, in_paragraphs), [&](const std::string& entry) {
            return is_checked_cuda_source(entry) && lacks_current_key(input, keyrings_of(host, entry));
        });
    });
    return [lists](Machine& machine) { machine.system.outdated_apt_lists = lists; };
}

} // namespace cudacheck
