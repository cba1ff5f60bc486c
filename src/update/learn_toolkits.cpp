#include "update/sources.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/archives.hpp"
#include "cudacheck/tables/drivers.hpp"
#include "cudacheck/tables/toolkits.hpp"

namespace cudacheck::update {
namespace {

/// Records the series as the newest that its driver runs. Empty where the tables say otherwise of that branch.
std::optional<int> adopt_driver(Draft& draft, const Version& series, const Version& driver, const std::string& url) {
    Json* branch = add_driver_branch(draft, driver, url);
    if (branch != nullptr && !branch->contains("cuda")) {
        draft.table(DriverTable::file).amend(*branch, "cuda", series, url);
    }
    return branch != nullptr && version_in(*branch, "cuda") >= series ? std::optional(driver.major()) : std::nullopt;
}

ToolkitNews read_news(const JsonField& manifest, const Version& release) {
    const JsonField label = manifest["release_label"];
    if (label.present() && plain_version(label) != release) {
        label.fail("expected " + release.str());
    }
    const JsonField driver = manifest["nvidia_driver"]["version"];
    return {.version = release,
            .nvcc = plain_version(manifest["cuda_nvcc"]["version"]),
            .date = Date::parse(manifest["release_date"].text()),
            .driver = driver.present() ? std::optional(plain_version(driver)) : std::nullopt};
}

JsonArray read_components(const JsonField& manifest, const std::string& platform) {
    JsonArray components;
    for (const auto& [name, component] : manifest.members()) {
        if (upstream().takes_component(name) && component[platform].present()) {
            const ManifestFile file = read_manifest_file(component[platform], name, platform);
            components.emplace_back(JsonArray{name, file.version, file.sha256, file.size});
        }
    }
    return components;
}

void add_archives(Draft& draft, const JsonField& manifest, const Version& release, const std::string& url) {
    DraftTable& table = draft.table(ToolkitArchiveTable::file);
    if (table.find("releases", "version", release) != nullptr) {
        return;
    }
    for (const std::string& platform : names_of<ArchivePlatform>()) {
        if (manifest["cuda_nvcc"][platform].present() && manifest["cuda_cudart"][platform].present()) {
            table.add(
                "releases", "version",
                {{"version", release}, {"platform", platform}, {"components", read_components(manifest, platform)}},
                url);
        }
    }
    if (table.find("releases", "version", release) == nullptr) {
        manifest["cuda_nvcc"].fail("expected the compiler and the runtime for a known platform");
    }
    if (const std::string name = "CUDA " + release.str(); !has(draft.changes, name)) {
        draft.changes.push_back(name + ": archives");
    }
}

/// Of a series that is known, only the newest release needs its archives.
bool is_wanted(Draft& draft, const Version& release, const std::vector<Version>& listed) {
    if (draft.table(ToolkitTable::file).find("releases", "version", release) == nullptr) {
        return true;
    }
    const auto supersedes = [&](const Version& other) { return other.series() == release.series() && other > release; };
    return !any_of(listed, supersedes) &&
           draft.table(ToolkitArchiveTable::file).find("releases", "version", release) == nullptr;
}

} // namespace

void add_toolkit(Draft& draft, const ToolkitNews& news, const std::string& url) {
    DraftTable& table = draft.table(ToolkitTable::file);
    if (table.find("releases", "version", news.version) != nullptr) {
        return;
    }
    draft.changes.push_back("CUDA " + news.version.str());
    const Json date = news.date ? Json(news.date->str()) : Json();
    table.add("releases", "version", {{"version", news.version}, {"nvcc", news.nvcc}, {"date", date}}, url);
    const Version series = news.version.series();
    if (table.find("series", "cuda", series) != nullptr) {
        return;
    }
    const std::optional<int> branch = news.driver ? adopt_driver(draft, series, *news.driver, url) : std::nullopt;
    // Later releases of a series come with newer drivers than it needs.
    const Json minimum = branch && news.version.patch() == 0 ? Json(news.driver) : Json();
    table.add("series", "cuda",
              {{"cuda", series}, {"driver_branch", branch}, {"min_linux_driver", minimum}, {"weak", true}}, url);
}

std::vector<Version> learn_toolkits(Sources& sources, Draft& draft) {
    const ManifestIndex& index = upstream().toolkits;
    std::vector<Version> listed = sources.manifests_in(index);
    if (listed.empty()) {
        draft.unchecked.push_back("CUDA releases: " + sources.absence_of(index.url));
    }
    for (const Version& release : listed) {
        const std::string url = manifest_url(index, release);
        const auto learn = [&](const JsonField& manifest) {
            add_toolkit(draft, read_news(manifest, release), url);
            add_archives(draft, manifest, release, url);
        };
        if (is_wanted(draft, release, listed) && !sources.read_json(url, learn)) {
            draft.unchecked.push_back("CUDA " + release.str() + ": " + sources.absence_of(url));
        }
    }
    return listed;
}

} // namespace cudacheck::update
