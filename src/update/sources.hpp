#pragma once

#include "cudacheck/core/json.hpp"
#include "cudacheck/download/connection.hpp"
#include "cudacheck/model/download.hpp"
#include "update/draft.hpp"

#include <functional>
#include <stdexcept>

// The makers' own lists. Each `learn_` function adds to a draft what its list knows and the draft does not.
namespace cudacheck::update {

/// A reply that could not be had or understood. It ends the update.
class SourceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Reads addresses, from the user's mirror if there is one.
class Sources {
public:
    explicit Sources(const FetchOptions& options) : options_(options), connection_(options) {}

    /// Gives the reply to `use`, whose `InputError`s are blamed on it. False if the server has no such file.
    bool read(const std::string& url, const std::function<void(std::string_view)>& use);
    bool read_json(const std::string& url, const std::function<void(const JsonField&)>& use);
    /// Also refuses a page that lacks its end.
    bool read_page(const std::string& url, const std::function<void(std::string_view)>& use);
    /// The releases whose manifests an index lists, oldest first. Empty if the server has no index.
    std::vector<Version> manifests_in(const ManifestIndex& index);

    /// "ADDRESS was not found."
    std::string absence_of(const std::string& url) const;
    bool found_any() const { return found_any_; }

private:
    std::string mirrored(const std::string& url) const;

    const FetchOptions& options_;
    Connection connection_;
    bool found_any_ = false;
};

std::string manifest_url(const ManifestIndex& index, const Version& release);
/// Dotted numbers and nothing else.
std::optional<Version> plain_version(std::string_view text);
Version plain_version(const JsonField& field);

/// One archive of a manifest.
struct ManifestFile {
    /// As its name has it: "13.0.88", "9.14.0.64_cuda13".
    std::string version;
    std::string sha256;
    std::int64_t size = 0;
};
/// Refuses a path other than the one that the tables would derive.
ManifestFile read_manifest_file(const JsonField& entry, std::string_view component, std::string_view platform);

/// What a source says of a toolkit release.
struct ToolkitNews {
    Version version;
    std::optional<Version> nvcc;
    std::optional<Date> date;
    /// The Linux driver that came with it.
    std::optional<Version> driver;
};
/// Adds the release, and its series, unless the draft has them.
void add_toolkit(Draft& draft, const ToolkitNews& news, const std::string& url);
/// Gives the row of a driver's branch, which it adds if it must. Null where the tables count it to another branch.
Json* add_driver_branch(Draft& draft, const Version& driver, const std::string& url);

/// Gives the releases that NVIDIA lists, or none if the index is missing.
std::vector<Version> learn_toolkits(Sources& sources, Draft& draft);
void learn_installers(Sources& sources, Draft& draft, std::vector<Version> releases);
void learn_cudnn(Sources& sources, Draft& draft);
void learn_drivers(Sources& sources, Draft& draft);
void learn_pytorch(Sources& sources, Draft& draft);

} // namespace cudacheck::update
