#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/python.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "cudacheck/tables/name_pattern.hpp"
#include "cudacheck/tables/toolkits.hpp"
#include "update/build_rows.hpp"
#include "update/offer_rows.hpp"

#include <fmt/core.h>

// A framework's releases on the default index, from the newest that the tables have on: which of them the tables
// lack, and can take.
namespace cudacheck::update {
namespace {

/// Each major version of CUDA from the oldest that the framework's newest release has a build for.
std::vector<Version> current_majors(Draft& draft, const std::string& framework) {
    const std::vector<ListedBuild> listed = BuildRows(draft, framework).all();
    std::vector<Version> majors;
    for (const Json& series : draft.table(ToolkitTable::file).rows("series")) {
        const Version major = version_in(series, "cuda").prefix(1);
        if (any_of(listed, [&](const ListedBuild& one) {
                return one.key.version == listed.back().key.version && one.cuda().prefix(1) <= major;
            })) {
            add_once(majors, major);
        }
    }
    return majors;
}

class Learner {
public:
    /// `major` fills the `{major}` of its names.
    Learner(Sources& sources, Draft& draft, const PublishedPackage& published, const std::string& index,
            std::optional<int> major, bool reads_gpu_code)
        : sources_(sources), draft_(draft), published_(published), index_(index), major_(major),
          reads_gpu_code_(reads_gpu_code), framework_(catalog_of(draft.tables()).named(published.framework)),
          rows_(draft, published.framework), package_(named(published.package)),
          wheels_(named(published.wheels.empty() ? published.package : published.wheels)), pages_(sources, index),
          writer_(sources, draft, pages_, published, package_, reads_gpu_code) {}

    void learn() {
        const std::vector<ListedBuild> line = own_builds();
        const IndexedReleases* releases = pages_.releases_of(package_.name);
        const IndexedReleases* with_wheels = releases != nullptr ? pages_.releases_of(wheels_.name) : nullptr;
        if (with_wheels == nullptr) {
            // The package for a new CUDA comes some time after the toolkit.
            if (!line.empty() || sources_.is_unreachable(index_)) {
                add_once(draft_.unchecked, sources_.is_unreachable(index_)
                                               ? "Frameworks: " + sources_.absence_of(index_)
                                               : fmt::format("{}: {}", framework_.title(),
                                                             sources_.absence_of(pages_.page_of(
                                                                 releases != nullptr ? wheels_.name : package_.name))));
            }
            return;
        }
        const Version newest = (line.empty() ? rows_.all() : line).back().key.version;
        for (const auto& [name, release] : *releases) {
            const auto wheels = with_wheels->find(name);
            if (name.first >= newest && name.second.empty() && wheels != with_wheels->end()) {
                learn_release(name.first, release, wheels->second);
            }
        }
    }

private:
    Dependency named(const std::string& pattern) const {
        return Dependency::parse(filled(pattern, {{"major", std::to_string(major_.value_or(0))}}))
            .value_or(Dependency());
    }

    /// Those that this package gives from the default index.
    std::vector<ListedBuild> own_builds() const {
        std::vector<ListedBuild> builds = rows_.all();
        std::erase_if(builds, [&](const ListedBuild& one) {
            return one.package() != package_.name || (major_ && one.cuda().major() != *major_) ||
                   !(one.is("default") || text_in(one.fields, "index").empty());
        });
        return builds;
    }

    /// The builds of the last release before `version`.
    std::vector<ListedBuild> builds_before(const Version& version) const {
        std::vector<ListedBuild> builds = own_builds();
        std::erase_if(builds, [&](const ListedBuild& one) { return one.key.version >= version; });
        const Version last = builds.empty() ? Version() : builds.back().key.version;
        std::erase_if(builds, [&](const ListedBuild& one) { return one.key.version != last; });
        return builds;
    }

    /// What is not built for a platform is offered where it was before.
    std::vector<Offer> offers_of(const Version& version, const IndexedRelease& release) const {
        std::vector<Offer> offers;
        const bool has_wheels = !framework_.has(Trait::NoWheels) || wheels_.name != package_.name;
        if (has_wheels && !release.wheels.empty()) {
            for (const auto& [platform, wheels] : release.wheels) {
                offers.push_back({version, platform, wheels, release.python});
            }
            return offers;
        }
        const WheelGroup anywhere = has_wheels && release.pure ? *release.pure : WheelGroup{.pythons_from = 0};
        std::vector<WheelPlatform> platforms;
        if (!anywhere.url.empty() && framework_.has(Trait::FollowsPytorch)) {
            platforms = {{OsFamily::Linux, CpuArch::X86_64},
                         {OsFamily::Linux, CpuArch::Aarch64},
                         {OsFamily::Windows, CpuArch::X86_64}};
        }
        for (const ListedBuild& before : builds_before(version)) {
            add_once(platforms, before.key.platform);
        }
        for (const WheelPlatform platform : platforms) {
            offers.push_back({.version = version,
                              .platform = platform,
                              .wheels = anywhere,
                              .python = release.python,
                              .is_pure = !anywhere.url.empty()});
        }
        return offers;
    }

    bool is_known(const Offer& offer) const {
        return any_of(own_builds(), [&](const ListedBuild& one) {
            const bool lacks_code = reads_gpu_code_ && !published_.library.empty() &&
                                    !framework_.has(Trait::FollowsPytorch) && member_of(one.fields, "sass") == nullptr;
            return one.key.version == offer.version && one.key.platform == offer.platform && !lacks_code;
        });
    }

    void learn_release(const Version& version, const IndexedRelease& own, const IndexedRelease& with_wheels) {
        bool has_obstacle = false;
        for (Offer& offer : offers_of(version, with_wheels)) {
            if (is_known(offer)) {
                continue;
            }
            offer.python = offer.python.with(own.python);
            read_metadata(offer, own);
            const std::vector<Version> cudas = cudas_of(offer);
            const std::string obstacle = obstacle_to(offer, cudas);
            if (!obstacle.empty()) {
                add_once(draft_.notes,
                         fmt::format("{} {} was left out: {}.", framework_.title(), version.str(), obstacle));
                has_obstacle = true;
                continue;
            }
            for (const Version& cuda : cudas) {
                writer_.add_build(offer, cuda);
            }
        }
        if (!has_obstacle &&
            !any_of(own_builds(), [&](const ListedBuild& one) { return one.key.version == version; })) {
            add_once(draft_.notes, fmt::format("{} {} was left out: none of its wheels is seen to be a CUDA build.",
                                               framework_.title(), version.str()));
        }
    }

    void read_metadata(Offer& offer, const IndexedRelease& own) {
        if (offer.wheels.url.empty()) {
            return;
        }
        offer.wheel = std::make_shared<RemoteWheel>(sources_.connection(), offer.wheels.url);
        offer.python = offer.python.with(offer.wheel->python());
        const auto oldest = Version::parse_leading(after(python_range(offer.wheels, offer.python), ">=").value_or(""));
        offer.requirements = offer.wheel->requirements(wheels_, offer.platform, oldest.value_or(Version{3}));
        if (wheels_.name != package_.name && own.pure) {
            const RemoteWheel front(sources_.connection(), own.pure->url);
            append(offer.requirements, front.requirements(package_, offer.platform, oldest.value_or(Version{3})));
        }
    }

    /// Each has a build of its own. Empty for a CPU build, and where nothing tells.
    std::vector<Version> cudas_of(Offer& offer) {
        if (major_) {
            return {Version{*major_}};
        }
        if (const auto recorded =
                offer.wheel ? cuda_recorded(*offer.wheel, framework_, published_.library) : std::nullopt) {
            return *recorded;
        }
        std::optional<Version> cuda = cuda_required(offer.requirements);
        const bool has_library = offer.wheel && !offer.is_pure && !published_.library.empty();
        cuda = !cuda && has_library ? offer.read_libraries_once(published_.library, draft_.tables()).cuda : cuda;
        if (cuda || has_library) {
            return cuda ? std::vector{*cuda} : std::vector<Version>();
        }
        if (offer.is_pure && framework_.has(Trait::FollowsPytorch)) {
            return current_majors(draft_, published_.framework);
        }
        std::vector<Version> majors;
        if (!offer.wheel || framework_.has(Trait::FollowsPytorch) || framework_.has(Trait::CompilesAtRunTime)) {
            // It holds no GPU code, so it goes with each CUDA that its last release did.
            const std::vector<ListedBuild> before = builds_before(offer.version);
            for (const ListedBuild& build : rows_.all()) {
                if (!before.empty() && build.key.version == before.back().key.version &&
                    build.key.platform == offer.platform) {
                    add_once(majors, build.cuda().prefix(1));
                }
            }
        }
        return majors;
    }

    /// Makers may publish a release before what it pins. Pre-releases are not listed, so their pins pass.
    bool pins_unpublished(const Dependency& wanted) {
        const auto& clauses = wanted.constraint.clauses();
        if (clauses.size() != 1 || clauses.front().comparison != Constraint::Operator::Equal ||
            clauses.front().version.is_prerelease()) {
            return false;
        }
        const IndexedReleases* releases = pages_.releases_of(wanted.name);
        return releases != nullptr && !releases->empty() && !pages_.has_release_for(wanted);
    }

    /// What would keep it from installing, or make its rows disagree with the other tables.
    std::string obstacle_to(const Offer& offer, const std::vector<Version>& cudas) {
        for (const Version& cuda : cudas) {
            if (!any_of(draft_.table(ToolkitTable::file).rows("series"),
                        [&](const Json& one) { return version_in(one, "cuda").major() == cuda.major(); })) {
                return fmt::format("no toolkit of CUDA {} is known", cuda.major());
            }
        }
        const Dependency* torch = find_named(offer.requirements, "torch");
        if (torch != nullptr &&
            !any_of(BuildRows(draft_, std::string(Framework::pytorch_name)).all(),
                    [&](const ListedBuild& one) { return torch->constraint.allows(one.key.version); })) {
            return fmt::format("no known PyTorch meets its {}", printable(torch->str()));
        }
        if (const Dependency* lacking =
                find_first(offer.requirements, [&](const Dependency& one) { return pins_unpublished(one); })) {
            return fmt::format("the index lacks its {}", printable(lacking->str()));
        }
        return python_range(offer.wheels, offer.python).empty() ? "no Python can install it" : "";
    }

    Sources& sources_;
    Draft& draft_;
    const PublishedPackage& published_;
    const std::string& index_;
    std::optional<int> major_;
    bool reads_gpu_code_;
    Framework framework_;
    BuildRows rows_;
    Dependency package_;
    Dependency wheels_;
    IndexPages pages_;
    OfferRows writer_;
};

} // namespace

void learn_framework(Sources& sources, Draft& draft, const PublishedPackage& published, const std::string& index,
                     bool reads_gpu_code) {
    try {
        if (!contains(published.package, "{major}")) {
            Learner(sources, draft, published, index, std::nullopt, reads_gpu_code).learn();
            return;
        }
        for (const Version& major : current_majors(draft, published.framework)) {
            Learner(sources, draft, published, index, major.major(), reads_gpu_code).learn();
        }
    } catch (const MissingWheel& error) {
        draft.unchecked.push_back(
            fmt::format("{}: {}.", catalog_of(draft.tables()).named(published.framework).title(), error.what()));
    }
}

} // namespace cudacheck::update
