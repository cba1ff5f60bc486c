#include "detector/python/distributions.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "detector/python/installed_packages.hpp"
#include "detector/python/package_list.hpp"
#include "detector/python/package_records.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

bool is_source_file(std::string_view path) { return path.ends_with(".py"); }

/// `_C.cpython-310-x86_64-linux-gnu.so` and `_C.cp310-win_amd64.pyd` are for Python 3.10 alone.
bool is_for_other_python(std::string_view path, const std::optional<Version>& python) {
    const auto tag = path.ends_with(".pyd") ? after(path, ".cp") : after(path, ".cpython-");
    const auto number = tag ? Version::parse_leading(*tag) : std::nullopt;
    return python && number && number->str() != fmt::format("{}{}", python->major(), python->minor());
}

/// What an editable install built in its source folder, which no record lists.
void add_files_below(const Host& host, const std::string& folder, int depth, bool (*is_wanted)(std::string_view),
                     std::vector<std::string>& paths) {
    for (const std::string& name : host.list(folder).value_or({})) {
        if (is_wanted(name)) {
            paths.push_back(join_path(folder, name));
        } else if (depth > 0 && !contains(name, ".") && name != "__pycache__") {
            add_files_below(host, join_path(folder, name), depth - 1, is_wanted, paths);
        }
    }
}

} // namespace

Distributions::Distributions(const Host& host, const PythonEnvironment& python)
    : host_(host), python_(python), values_{host.identity().family, host.identity().arch, python.version} {
    for (const std::string& site : python.site_folders) {
        const std::size_t first = all_.size();
        for (const std::string& entry : host.list(site).value_or({})) {
            const RecordName name = record_name(entry);
            if (name.package.empty()) {
                continue;
            }
            InstalledPackage found{name.package, Version::parse(name.version), join_path(site, entry)};
            const auto [place, is_new] = places_.try_emplace(found.name, all_.size());
            if (is_new) {
                all_.push_back(std::move(found));
            } else if (place->second >= first && found.version > all_[place->second].version) {
                // An interrupted upgrade leaves the older record behind.
                all_[place->second] = std::move(found);
            }
        }
    }
    if (python.kind != PythonEnvironment::Kind::Conda) {
        return;
    }
    const std::string records = join_path(python.prefix, "conda-meta");
    for (const std::string& entry : host.list(records).value_or({})) {
        const auto package = conda_record_name(entry);
        if (package && parse_build_tag(package->build).backend == Backend::Cuda &&
            places_.try_emplace(package->name, all_.size()).second) {
            all_.push_back({package->name, package->version, join_path(records, entry)});
        }
    }
}

const InstalledPackage* Distributions::find(std::string_view name) const {
    const auto place = places_.find(name);
    return place != places_.end() ? &all_[place->second] : nullptr;
}

std::vector<std::string> Distributions::files(const InstalledPackage& distribution,
                                              bool (*is_wanted)(std::string_view)) const {
    constexpr int deepest_folder = 2;
    const bool is_condas = distribution.is_condas();
    const std::string root = is_condas ? python_.prefix : parent_path(distribution.record);
    const std::string record =
        host_.read(is_condas ? distribution.record : join_path(distribution.record, "RECORD")).value_or("");
    std::vector<std::string> paths;
    for (const RecordedFile& file : is_condas ? files_in_conda_record(record) : files_in_record(record)) {
        if (is_wanted(file.path) && !is_spare(file.path)) {
            paths.push_back(join_path(root, file.path));
        }
    }
    const bool is_editable = contains(record, "__editable__") ||
                             (distribution.record.ends_with(".egg-info") && !contains(root, "-packages"));
    const std::string modules =
        is_editable ? host_.read(join_path(distribution.record, "top_level.txt")).value_or("") : "";
    for (const std::string_view module : words(modules)) {
        if (const std::string folder = import_folder(host_, python_, module); !folder.empty()) {
            add_files_below(host_, folder, deepest_folder, is_wanted, paths);
        }
    }
    return paths;
}

std::vector<std::string> Distributions::libraries(const InstalledPackage& distribution) const {
    std::vector<std::string> paths = files(distribution, is_library_file);
    std::erase_if(paths,
                  [&](const std::string& path) { return is_for_other_python(file_name(path), python_.version); });
    return paths;
}

bool Distributions::has_written(const InstalledPackage& distribution, const std::string& library) const {
    const std::string record = host_.read(join_path(distribution.record, "RECORD")).value_or("");
    const auto info = host_.stat(library);
    return info && any_of(files_in_record(record), [&](const RecordedFile& file) {
               return file.size == static_cast<std::int64_t>(info->size) &&
                      join_path(parent_path(distribution.record), file.path) == library;
           });
}

std::vector<std::string> Distributions::sources(const InstalledPackage& distribution) const {
    return files(distribution, is_source_file);
}

std::vector<std::string> Distributions::imports(const InstalledPackage& distribution, Attempts attempts,
                                                std::size_t most_files) const {
    // Its module is the one that shares the most of its name: "faiss" for "faiss-gpu-cu12".
    for (std::string name = distribution.name;; name.resize(name.rfind('-'))) {
        const std::string folder = import_folder(host_, python_, replace_all(name, "-", "_"));
        if (!folder.empty() || !contains(name, "-")) {
            return folder.empty() ? std::vector<std::string>() : imports_at_start(host_, folder, attempts, most_files);
        }
    }
}

std::string Distributions::metadata(const InstalledPackage& distribution) const {
    // The requirements come before the description, which is most of the file.
    constexpr std::size_t head_size = 32768;
    const char* name = distribution.record.ends_with(".dist-info") ? "METADATA" : "PKG-INFO";
    const auto file = host_.open(join_path(distribution.record, name));
    return file ? (*file)->read(0, head_size) : "";
}

const std::vector<Dependency>& Distributions::requirements(const InstalledPackage& distribution) {
    const auto [place, is_new] = requirements_.try_emplace(distribution.name);
    if (is_new) {
        place->second = plain_requirements(metadata(distribution), values_);
    }
    return place->second;
}

std::vector<std::string> Distributions::closure(const InstalledPackage& distribution) {
    std::vector<std::string> names{distribution.name};
    for (std::size_t index = 0; index < names.size(); ++index) {
        for (const Dependency& requirement : requirements(*find(names[index]))) {
            if (find(requirement.name) != nullptr) {
                add_once(names, requirement.name);
            }
        }
    }
    names.erase(names.begin());
    return names;
}

std::vector<std::string> Distributions::closure_with_extras(const InstalledPackage& distribution) {
    std::vector<std::string> names = closure(distribution);
    const std::string text = metadata(distribution);
    for (const std::string_view line : metadata_fields(text, "Requires-Dist")) {
        const auto requirement = Dependency::parse(line);
        if (const InstalledPackage* extra =
                requirement && !has(names, requirement->name) ? find(requirement->name) : nullptr) {
            names.push_back(extra->name);
            append(names, closure(*extra));
        }
    }
    return names;
}

} // namespace cudacheck
