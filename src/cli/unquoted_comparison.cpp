#include "cli/shared_options.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

#include <fmt/core.h>

#include <ctime>

namespace cudacheck::cli {
namespace {

/// What is left of `>=2`, `>535` or `>=24GiB` once a shell has taken it for a redirection.
bool looks_like_a_bound(std::string_view name) {
    const bool had_equals = name.starts_with('=');
    name.remove_prefix(had_equals ? 1 : 0);
    constexpr std::size_t longest_number = 3;
    const auto number = Version::parse_leading(name.substr(name.starts_with("sm_") ? 3 : 0));
    if (!number || had_equals) {
        return number.has_value();
    }
    const std::string unit = lowercase(after(name, number->str()).value_or(""));
    return unit.empty() ? number->prefix(1).str().size() <= longest_number
                        : has(spelled("mb", "mib", "g", "gb", "gib", "tb", "tib"), unit);
}

std::optional<std::string> redirection_target(const Host& host, bool search_folder) {
    const std::string& folder = host.identity().working_folder;
    const std::string output = host.resolve("/proc/self/fd/1").value_or("");
    if (same_path(parent_path(output), folder) && looks_like_a_bound(file_name(output))) {
        return file_name(output);
    }
    // A later redirection may have taken standard output, leaving the shell's empty file behind.
    constexpr std::int64_t just_now = 3;
    for (const std::string& name : search_folder ? host.list(folder).value_or({}) : std::vector<std::string>()) {
        const auto info = looks_like_a_bound(name) ? host.stat(join_path(folder, name)) : Error{};
        if (info && info->kind == FileInfo::Kind::File && info->size == 0 &&
            std::time(nullptr) - info->modified <= just_now) {
            return name;
        }
    }
    return std::nullopt;
}

} // namespace

void refuse_unquoted_comparison(const Invocation& invocation, const std::string& option, bool search_folder) {
    const std::vector<std::string> values = invocation.arguments.values(option);
    const auto* bare =
        find_first(values, [](const std::string& value) { return value.find_first_of("<>=:") == std::string::npos; });
    if (const auto file = bare != nullptr ? redirection_target(invocation.context.host, search_folder) : std::nullopt) {
        throw InputError(
            fmt::format("the shell took '>{0}' after {1} {2} for a redirection to the file '{0}', so the comparison "
                        "was lost; write {1} {2}:{3} or quote it: {1} \"{2}>{0}\"",
                        *file, option, *bare, file->substr(file->starts_with('=') ? 1 : 0)));
    }
}

} // namespace cudacheck::cli
