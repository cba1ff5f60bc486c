#include "detector/loader/framework_import.hpp"

#include "cudacheck/core/lists.hpp"
#include "detector/loader/library_versions.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using Lookup = ProcessModel::Lookup;

class Importer {
public:
    Importer(const LoadingSite& site, const InstalledFramework& framework, const LoadingRecipe& recipe)
        : site_(site), framework_(framework), recipe_(recipe), process_(start_process(site.files, site.python)) {
        if (recipe.fallback != LoadingRecipe::Fallback::None) {
            process_->fallback = [&site, anywhere = recipe.fallback ==
                                                    LoadingRecipe::Fallback::Anywhere](const std::string& name) {
                if (site.table.by_file(name) == nullptr ||
                    site.table.by_file(name)->role == NvidiaLibrary::Role::Driver) {
                    return std::string();
                }
                return anywhere ? site.places.anywhere(name) : site.places.in_wheels(name);
            };
        }
    }

    FrameworkImport run() && {
        open_files(recipe_.first);
        preload();
        callers_ = open_files(recipe_.files);
        if (callers_.empty()) {
            return {};
        }
        for (const std::string& stem : recipe_.opens) {
            open_library(stem, true);
        }
        for (const std::string& stem : recipe_.may_open) {
            open_library(stem, false);
        }
        open_cudnn_parts();
        std::vector<Lookup> requests = process_->requests();
        append(requests, unmet_);
        return {std::move(process_), std::move(requests)};
    }

private:
    std::vector<std::string> open_files(const std::vector<std::string>& patterns) {
        std::vector<std::string> paths;
        for (const std::string& pattern : patterns) {
            append(paths, own_files(pattern));
        }
        std::erase_if(paths,
                      [&](const auto& path) { return site_.files.get(path).state != BinaryFile::State::Loadable; });
        for (const std::string& path : paths) {
            process_->open_file(path);
        }
        return paths;
    }

    /// Where plugins for two CUDA versions are installed, only the files of the one that the framework is reported
    /// with.
    std::vector<std::string> own_files(const std::string& pattern) const {
        if (framework_.cuda && contains(pattern, "cuda*")) {
            const std::string exact = replace_all(pattern, "cuda*", fmt::format("cuda{}", framework_.cuda->major()));
            return site_.places.site_files(exact);
        }
        return site_.places.site_files(pattern);
    }

    /// The names that a library may have for this framework. Only a single one is certain.
    std::vector<std::string> names_of(const std::string& stem) const {
        const NvidiaLibrary& library = *site_.table.by_stem(stem);
        std::vector<std::string> names;
        if (library.role != NvidiaLibrary::Role::Cudnn) {
            if (const auto name = library.soname(framework_.cuda ? framework_.cuda->major() : 0)) {
                names.push_back(*name);
            }
        } else if (framework_.cudnn) {
            names.push_back(fmt::format("lib{}.so.{}", stem, framework_.cudnn->major()));
        } else {
            for (const CudnnParts& parts : site_.table.cudnn_parts) {
                names.insert(names.begin(), fmt::format("lib{}.so.{}", stem, parts.major));
            }
        }
        return names;
    }

    bool preloads() const {
        return recipe_.preload_file.empty() || any_of(own_files(recipe_.preload_file), [&](const std::string& path) {
                   return contains(site_.files.host().read(path).value_or(""), recipe_.preload_mark);
               });
    }

    void preload() {
        if (recipe_.preloads.empty() || !preloads()) {
            return;
        }
        for (const std::string& stem : recipe_.preloads) {
            for (const std::string& name : names_of(stem)) {
                if (const std::string path = site_.places.in_wheels(name); !path.empty()) {
                    process_->open_file(path);
                    break;
                }
            }
        }
    }

    void open_library(const std::string& stem, bool required) {
        const std::vector<std::string> names = names_of(stem);
        for (const std::string& name : names) {
            if (any_of(callers_, [&](const std::string& caller) { return process_->open_name(name, caller); })) {
                return;
            }
        }
        if (required && names.size() == 1) {
            unmet_.push_back({names[0], callers_[0]});
        }
    }

    /// On Linux cuDNN 9 asks for each part by its own whole version first.
    std::vector<std::string> part_names(const std::string& part, int major, const std::optional<Version>& own) const {
        if (site_.files.host().is_windows()) {
            return {fmt::format("cudnn_{}64_{}.dll", part, major)};
        }
        std::vector<std::string> names;
        for (std::size_t count = own ? own->size() : 0; count > 1; --count) {
            names.push_back(fmt::format("libcudnn_{}.so.{}", part, own->prefix(count).str()));
        }
        names.push_back(fmt::format("libcudnn_{}.so.{}", part, major));
        return names;
    }

    void open_cudnn_part(const Lookup& cudnn, const std::vector<std::string>& names, bool required) {
        const std::string& caller = cudnn.location.path;
        const bool opened = any_of(names, [&](const std::string& name) { return process_->open_name(name, caller); });
        // A build that holds the part itself does not mention it.
        if (!opened && required &&
            contains(site_.files.host().read(caller).value_or(""), LibraryName::parse(names.back())->stem)) {
            unmet_.push_back({names.back(), caller});
        }
    }

    void open_cudnn_parts() {
        const std::vector<Lookup> requests = process_->requests();
        const Lookup* cudnn = find_first(requests, [&](const Lookup& request) {
            const auto name = LibraryName::parse(request.name);
            const NvidiaLibrary* library = name ? site_.table.by_stem(name->stem) : nullptr;
            return library != nullptr && library->role == NvidiaLibrary::Role::Cudnn && !request.location.path.empty();
        });
        if (cudnn == nullptr || site_.files.get(cudnn->location.path).state != BinaryFile::State::Loadable) {
            return;
        }
        const auto own = library_version(site_.files, site_.table, cudnn->location.path);
        for (const CudnnParts& parts : site_.table.cudnn_parts) {
            if (parts.major != LibraryName::parse(cudnn->name)->number) {
                continue;
            }
            for (const std::string& part : parts.required) {
                open_cudnn_part(*cudnn, part_names(part, parts.major, own), true);
            }
            for (const std::string& part : parts.others) {
                open_cudnn_part(*cudnn, part_names(part, parts.major, own), false);
            }
        }
    }

    const LoadingSite& site_;
    const InstalledFramework& framework_;
    const LoadingRecipe& recipe_;
    std::unique_ptr<ProcessModel> process_;
    std::vector<std::string> callers_;
    std::vector<Lookup> unmet_;
};

} // namespace

FrameworkImport import_framework(const LoadingSite& site, const InstalledFramework& framework,
                                 const LoadingRecipe& recipe) {
    return Importer(site, framework, recipe).run();
}

} // namespace cudacheck
