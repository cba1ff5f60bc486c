#include "detector/software_probes.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

namespace cudacheck {
namespace {

constexpr auto list_variables = spelled("PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH");
constexpr auto single_variables = spelled("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDACXX", "CUDNN_PATH", "NVCC_CCBIN");

/// "cuda", "cuda-12.4", "cuda11.3", "cudnn-linux-x86_64-9.1", and not "cuda-samples".
bool is_cuda_name(std::string_view name) {
    const std::string lower = lowercase(name);
    const std::string_view rest =
        std::string_view(lower).substr(std::min(lower.find_first_not_of("-_.", 4), lower.size()));
    return lower.starts_with("cudnn") || (lower.starts_with("cuda") && (rest.empty() || is_digit(rest.front())));
}

bool names_cuda(const std::string& path) {
    const std::string forward = replace_all(path, "\\", "/");
    return any_of(split(forward, '/'), is_cuda_name);
}

std::string letters_and_digits(std::string_view name) {
    std::string kept = lowercase(name);
    std::erase_if(kept, [](char c) { return !is_alphanumeric(c); });
    return kept;
}

/// The entries of `folder` that a missing `name` may have meant, the likeliest first.
std::vector<std::string> near_names(const Host& host, const std::string& folder, const std::string& name) {
    const std::string wanted = letters_and_digits(name);
    std::vector<std::string> alike;
    std::vector<std::string> other_releases;
    for (const std::string& sibling : host.list(folder).value_or({})) {
        const std::string plain = letters_and_digits(sibling);
        if (plain == wanted || plain + "64" == wanted || plain == wanted + "64") {
            alike.push_back(sibling);
        } else if ((is_cuda_name(name) && is_cuda_name(sibling) && plain.substr(0, 4) == wanted.substr(0, 4)) ||
                   (iequals(file_name(folder), "cuda") && Version::parse(name) && Version::parse(sibling))) {
            other_releases.push_back(sibling);
        }
    }
    // For a missing release, the plain `cuda` link is the likely meaning. Without that link, only a sole other release
    // is.
    if (has(other_releases, "cuda") || other_releases.size() == 1) {
        alike.push_back(other_releases.front());
    }
    return alike;
}

/// The existing path that differs from `path` only in the first part that is missing.
std::string likely_path(const Host& host, const std::string& path) {
    std::string missing = path;
    while (!host.exists(parent_path(missing)) && parent_path(missing) != missing) {
        missing = parent_path(missing);
    }
    const std::string folder = parent_path(missing);
    for (const std::string& name : near_names(host, folder, file_name(missing))) {
        if (std::string likely = join_path(folder, name) + path.substr(missing.size()); host.exists(likely)) {
            return likely;
        }
    }
    return {};
}

void add_if_missing(const Host& host, MissingPathEntry entry, std::vector<MissingPathEntry>& missing) {
    if (is_absolute_path(entry.entry) && host.stat(entry.entry).not_found() && !any_of(missing, [&](const auto& seen) {
            return seen.variable == entry.variable && seen.entry == entry.entry;
        })) {
        entry.likely = likely_path(host, normal_path(entry.entry));
        missing.push_back(std::move(entry));
    }
}

} // namespace

Observation probe_search_paths(const ProbeInput& input) {
    const Host& host = input.host;
    std::vector<MissingPathEntry> missing;
    for (const std::string_view name : list_variables) {
        // As written, since a fix must name the entry to take it out.
        const std::string value = host.variable(name).value_or("");
        for (const std::string_view written : split(value, host.is_windows() ? ';' : ':')) {
            const std::string entry = host.is_windows() ? replace_all(trim(written), "\"", "") : std::string(written);
            if (names_cuda(entry) && !contains(entry, "%")) {
                add_if_missing(host, {std::string(name), entry}, missing);
            }
        }
    }
    for (const std::string_view name : single_variables) {
        add_if_missing(host, {std::string(name), host.variable(name).value_or(""), "", true}, missing);
    }
    return [missing](Machine& machine) { machine.missing_path_entries = missing; };
}

} // namespace cudacheck
