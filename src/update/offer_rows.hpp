#pragma once

#include "cudacheck/tables/upstream.hpp"
#include "update/build_rows.hpp"
#include "update/wheel_facts.hpp"

namespace cudacheck::update {

/// One release on one platform, as far as it has been read.
struct Offer {
    Version version;
    WheelPlatform platform;
    WheelGroup wheels;
    Constraint python;
    /// Null for a release that has only its source.
    std::shared_ptr<RemoteWheel> wheel;
    bool is_pure = false;
    std::vector<Dependency> requirements;
    std::optional<LibraryFacts> libraries;

    /// Downloads the wheel's libraries that fit `pattern`, unless that was done.
    const LibraryFacts& read_libraries_once(const std::string& pattern, const Tables& tables);
};

/// Writes what a package offers on the default index into its framework's table.
class OfferRows {
public:
    /// `package` is that of `published`, with its CUDA filled in.
    OfferRows(Sources& sources, Draft& draft, IndexPages& pages, const PublishedPackage& published, Dependency package,
              bool reads_gpu_code);

    void add_build(Offer& offer, const Version& cuda);

private:
    Json carried_over(const BuildKey& key, const Version& cuda, const Offer& offer) const;
    bool needs_prerelease(const Dependency& wanted);
    Json release_fields(const Offer& offer);
    /// The newest release of a package that accepts this PyTorch. Empty if none of the last few does.
    std::string companion_of(const std::string& name, const Offer& torch);

    Sources& sources_;
    Draft& draft_;
    IndexPages& pages_;
    const PublishedPackage& published_;
    Dependency package_;
    bool reads_gpu_code_;
    Framework framework_;
    BuildRows rows_;
    std::vector<Version> described_;
};

} // namespace cudacheck::update
