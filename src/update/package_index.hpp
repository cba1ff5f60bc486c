#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/model/dependency.hpp"
#include "cudacheck/tables/frameworks.hpp"
#include "update/sources.hpp"

#include <map>

// An index of Python packages, and what the names of its files tell.
namespace cudacheck::update {

/// The index that pip would use on this machine. Empty if there is no telling.
std::string default_package_index(const Host& host);

/// The wheels of one release for one platform, or for any.
struct WheelGroup {
    /// The minor versions of Python 3 that have a wheel of their own.
    std::vector<int> pythons;
    /// The oldest that a wheel for it and all later ones serves.
    std::optional<int> pythons_from;
    std::optional<Version> glibc;
    /// Of one of them.
    std::string url;
};

struct IndexedRelease {
    std::map<WheelPlatform, WheelGroup> wheels;
    std::optional<WheelGroup> pure;
    /// Empty where the index does not say.
    Constraint python;
};

/// By version and `+local` tail. Pre-releases and yanked files are left out.
using IndexedReleases = std::map<std::pair<Version, std::string>, IndexedRelease>;

/// What a package's page lists, as JSON or HTML. Throws an `InputError` for any other page.
IndexedReleases releases_on(std::string_view page, const std::string& page_url, std::string_view package);
/// Fetches that page. Empty if the index has none.
std::optional<IndexedReleases> read_releases(Sources& sources, const std::string& page_url, std::string_view package);

/// The pages of one index, each fetched once.
class IndexPages {
public:
    IndexPages(Sources& sources, std::string index) : sources_(sources), index_(std::move(index)) {}

    std::string page_of(const std::string& package) const;
    /// Null if the index has no such package.
    const IndexedReleases* releases_of(const std::string& package);
    bool has_release_for(const Dependency& wanted);

private:
    Sources& sources_;
    std::string index_;
    std::map<std::string, std::optional<IndexedReleases>> pages_;
};

/// The Pythons that one of the wheels serves and `required` allows, as the tables write them.
std::string python_range(const WheelGroup& wheels, const Constraint& required);

} // namespace cudacheck::update
