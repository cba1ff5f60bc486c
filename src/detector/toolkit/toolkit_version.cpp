#include "detector/toolkit/toolkit_version.hpp"

#include "detector/loader/library_search.hpp"
#include "detector/toolkit/toolchain_text.hpp"

#include "cudacheck/core/path.hpp"

namespace cudacheck {
namespace {

/// From a record's name: "cuda-nvcc-12.4.131-0.json", "nvidia_cuda_nvcc-13.0.88.dist-info".
std::optional<Version> version_of_record(const Host& host, const std::string& folder,
                                         std::initializer_list<std::string_view> prefixes) {
    for (const std::string_view prefix : prefixes) {
        for (const std::string& path : host.children(folder, prefix)) {
            if (auto version = Version::parse_leading(file_name(path).substr(prefix.size()))) {
                return version;
            }
        }
    }
    return std::nullopt;
}

std::optional<Version> recorded_version(const Host& host, const Toolkit& toolkit) {
    if (toolkit.origin == Origin::Conda) {
        const std::string prefix = host.is_windows() ? parent_path(toolkit.path) : toolkit.path;
        return version_of_record(host, join_path(prefix, "conda-meta"),
                                 {"cuda-nvcc-tools-", "cuda-nvcc-", "cuda-cudart-", "cudatoolkit-"});
    }
    if (toolkit.origin == Origin::Pip) {
        const bool is_cuda_12 = file_name(toolkit.path) == "cuda_nvcc";
        return version_of_record(host, parent_path(parent_path(toolkit.path)),
                                 {is_cuda_12 ? "nvidia_cuda_nvcc_cu12-" : "nvidia_cuda_nvcc-"});
    }
    const auto version = parse_version_json(host.read(join_path(toolkit.path, "version.json")).value_or(""));
    return version ? version : parse_version_txt(host.read(join_path(toolkit.path, "version.txt")).value_or(""));
}

/// `#define CUDA_VERSION 12040` is 12.4.
std::optional<Version> header_series(const Host& host, const std::string& root) {
    for (const std::string& folder : header_folders_of(host, root)) {
        const std::string header = host.read(join_path(folder, "cuda.h")).value_or("");
        const auto number = Version::parse_leading(after(header, "#define CUDA_VERSION ").value_or(""));
        if (number && number->major() >= 1000) {
            return Version{number->major() / 1000, number->major() % 1000 / 10};
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<Version> version_in_files(const Host& host, const Toolkit& toolkit,
                                        const std::optional<Version>& runtime) {
    if (auto recorded = recorded_version(host, toolkit)) {
        return recorded;
    }
    const auto series = header_series(host, toolkit.path);
    return !series || (runtime && runtime->starts_with(*series)) ? runtime : series;
}

} // namespace cudacheck
