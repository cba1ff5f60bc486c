#include "detector/loader/library_search.hpp"

#include "detector/toolkit/usual_places.hpp"

#include "cudacheck/binary/loader_cache.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

namespace cudacheck {
namespace {

std::vector<std::string> cached_folders(const Host& host, std::string_view stem) {
    const auto source = host.open(std::string(LoaderCache::path));
    if (!source) {
        return {};
    }
    std::vector<std::string> folders;
    for (const LoaderCache::Entry& entry : LoaderCache::read(**source, host.identity().arch).value_or({}).entries) {
        if (entry.name.starts_with(stem)) {
            folders.push_back(parent_path(host.resolve(entry.path).value_or(entry.path)));
        }
    }
    return folders;
}

std::vector<std::string> below(const Host& host, const std::string& root, const std::vector<std::string>& names) {
    std::vector<std::string> folders;
    folders.reserve(names.size());
    for (const std::string& name : names) {
        folders.push_back(join_path(root, name));
    }
    const std::string_view arch = name_of(host.identity().arch);
    for (const std::string& target : host.children(join_path(root, "targets"))) {
        // The others are for cross-compiling.
        if (file_name(target).starts_with(arch) || (arch == "aarch64" && file_name(target).starts_with("sbsa"))) {
            folders.push_back(join_path(target, names.back()));
        }
    }
    return real_folders(host, folders);
}

} // namespace

std::vector<std::string> searched_library_folders(const Host& host, std::string_view stem) {
    std::vector<std::string> folders = host.search_path(library_path_variable(host.identity().family));
    if (!host.is_windows()) {
        append(folders, cached_folders(host, stem));
        append(folders, system_library_folders(host));
    }
    return real_folders(host, folders);
}

std::vector<std::string> real_folders(const Host& host, const std::vector<std::string>& folders) {
    std::vector<std::string> real;
    for (const std::string& folder : folders) {
        if (const auto resolved = host.resolve(folder)) {
            add_once(real, *resolved);
        }
    }
    return real;
}

std::vector<std::string> library_folders_of(const Host& host, const std::string& root) {
    if (host.is_windows()) {
        return below(host, root, {"bin/x64", "bin/arm64", "bin"});
    }
    return root == "/usr" ? real_folders(host, system_library_folders(host)) : below(host, root, {"lib64", "lib"});
}

std::vector<std::string> header_folders_of(const Host& host, const std::string& root) {
    return below(host, root, {"include"});
}

Origin environment_origin(const Host& host, const std::string& root) {
    if (icontains(root, "site-packages") || contains(root, "dist-packages")) {
        return Origin::Pip;
    }
    // On Windows conda installs below the environment's `Library`.
    const std::string prefix = iequals(file_name(root), "Library") ? parent_path(root) : root;
    return host.is_folder(join_path(prefix, "conda-meta")) ? Origin::Conda : Origin::Unknown;
}

} // namespace cudacheck
