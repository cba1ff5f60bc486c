#include "update/sources.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/archives.hpp"
#include "cudacheck/tables/cudnn.hpp"

namespace cudacheck::update {
namespace {

/// A major version of CUDA to the `files` of its row.
using FilesByCuda = std::map<std::int64_t, JsonObject>;

void read_platform(FilesByCuda& files, const JsonField& variants, const std::string& platform, const Version& version) {
    // Beside its "cuda12" and "cuda13", a platform may repeat the fields of one of them.
    for (const auto& [variant, entry] : variants.members()) {
        const auto cuda = variant.starts_with("cuda") ? parse_integer(*after(variant, "cuda")) : std::nullopt;
        if (!cuda) {
            continue;
        }
        const ManifestFile file = read_manifest_file(entry, "cudnn", platform);
        if (file.version != version.str() + "_" + std::string(variant)) {
            entry["relative_path"].fail("it names another version");
        }
        files[*cuda].emplace_back(platform, JsonArray{file.sha256, file.size});
    }
}

bool has_release(Draft& draft, std::string_view file, const Version& release) {
    return any_of(draft.table(file).rows("releases"),
                  [&](const Json& row) { return version_in(row, "version").starts_with(release); });
}

void learn_manifest(Draft& draft, const JsonField& cudnn, const Version& release, const std::string& url) {
    const Version version = plain_version(cudnn["version"]);
    if (!version.starts_with(release)) {
        cudnn["version"].fail("expected a build of " + release.str());
    }
    FilesByCuda files;
    for (const std::string& platform : names_of<ArchivePlatform>()) {
        read_platform(files, cudnn[platform], platform, version);
    }
    if (files.empty()) {
        cudnn.fail("expected archives by platform and CUDA version");
    }
    const bool is_new = !has_release(draft, CudnnTable::file, release);
    const bool lacks_archives = !has_release(draft, CudnnArchiveTable::file, release);
    std::vector<std::string> majors;
    for (const auto& [cuda, platforms] : files) {
        majors.push_back(std::to_string(cuda));
        if (lacks_archives) {
            draft.table(CudnnArchiveTable::file)
                .add("releases", "version", {{"version", version}, {"cuda", cuda}, {"files", platforms}}, url);
        }
    }
    if (is_new) {
        draft.table(CudnnTable::file).add("releases", "version", {{"version", version}, {"cuda", majors}}, url);
    }
    draft.changes.push_back("cuDNN " + version.str() + (is_new ? "" : ": archives"));
}

} // namespace

void learn_cudnn(Sources& sources, Draft& draft) {
    const ManifestIndex& index = upstream().cudnn;
    const std::vector<Version> listed = sources.manifests_in(index);
    if (listed.empty()) {
        draft.unchecked.push_back("cuDNN releases: " + sources.absence_of(index.url));
    }
    for (const Version& release : listed) {
        if (has_release(draft, CudnnTable::file, release) && has_release(draft, CudnnArchiveTable::file, release)) {
            continue;
        }
        const std::string url = manifest_url(index, release);
        if (!sources.read_json(url,
                               [&](const JsonField& root) { learn_manifest(draft, root["cudnn"], release, url); })) {
            draft.unchecked.push_back("cuDNN " + release.str() + ": " + sources.absence_of(url));
        }
    }
}

} // namespace cudacheck::update
