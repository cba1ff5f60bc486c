#include "update/offer_rows.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/model/python.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

#include <fmt/core.h>

namespace cudacheck::update {
namespace {

/// What no wheel states. It is taken from the release before, where a maintainer can correct it.
constexpr auto carried_fields = spelled("libraries", "min_capability", "compiles_at_run_time", "also_install");

std::string pinned(const Dependency& wanted) { return wanted.name + written(wanted.constraint); }

} // namespace

const LibraryFacts& Offer::read_libraries_once(const std::string& pattern, const Tables& tables) {
    if (!libraries) {
        libraries = read_libraries(*wheel, pattern, tables);
    }
    return *libraries;
}

OfferRows::OfferRows(Sources& sources, Draft& draft, IndexPages& pages, const PublishedPackage& published,
                     Dependency package, bool reads_gpu_code)
    : sources_(sources), draft_(draft), pages_(pages), published_(published), package_(std::move(package)),
      reads_gpu_code_(reads_gpu_code), framework_(catalog_of(draft.tables()).named(published.framework)),
      rows_(draft, published.framework) {}

Json OfferRows::carried_over(const BuildKey& key, const Version& cuda, const Offer& offer) const {
    std::vector<ListedBuild> earlier = rows_.all();
    std::erase_if(earlier, [&](const ListedBuild& one) {
        return one.key.version >= key.version || one.cuda().major() != cuda.major() || one.is("unplannable");
    });
    const auto likeness = [&](const ListedBuild& one) {
        return std::tuple(one.key.version, one.key.platform == key.platform, one.key.build == key.build);
    };
    const auto last = std::max_element(earlier.begin(), earlier.end(),
                                       [&](const auto& a, const auto& b) { return likeness(a) < likeness(b); });
    Json fields = JsonObject();
    if (offer.is_pure && framework_.has(Trait::FollowsPytorch)) {
        fields["compiles_at_run_time"] = true;
        return fields;
    }
    if (last == earlier.end()) {
        return fields;
    }
    for (const auto& [name, value] : last->fields.get_ref<JsonObject&>()) {
        const bool is_of_build =
            name == "cuda_accepted" ||
            (published_.keeps_caveat && (name.starts_with("caveat") || (name == "weak" && !offer.wheel)));
        if (has(carried_fields, name) || (is_of_build && last->key.build == key.build)) {
            fields[name] = value;
        }
    }
    return fields;
}

void OfferRows::add_build(Offer& offer, const Version& cuda) {
    const std::string name = published_.per_release && cuda.size() > 1
                                 ? fmt::format("cu{}{}", cuda.major(), cuda.minor())
                                 : fmt::format("cuda{}", cuda.major());
    const BuildKey key{offer.version, name, offer.platform};
    const auto listed = rows_.find(key);
    Json fields = listed ? Json(JsonObject()) : carried_over(key, cuda, offer);
    fields.update({{"cuda", cuda},
                   {"python", python_range(offer.wheels, offer.python)},
                   {"glibc_min", offer.wheels.glibc},
                   {"package", package_.str()},
                   {"default", !contains(published_.package, "{major}")}});
    if (listed) {
        fields.update({{"weak", nullptr}, {"local_version", nullptr}});
    }
    if (const Dependency* numpy = find_named(offer.requirements, "numpy");
        numpy != nullptr && !numpy->constraint.empty()) {
        fields["numpy"] = written(numpy->constraint);
    }
    if (const Dependency* cudnn = find_named(offer.requirements, cudnn_wheel_name(cuda))) {
        const std::string accepted = written(cudnn->constraint);
        fields["cudnn_accepted"] = accepted;
        fields["cudnn"] =
            Version::parse_leading(accepted.substr(std::min(accepted.find_first_not_of(">="), accepted.size())));
    }
    const bool has_one_build = offer.wheel && !published_.library.empty() && !framework_.has(Trait::FollowsPytorch);
    if (const auto& code = has_one_build && (reads_gpu_code_ || offer.libraries)
                               ? offer.read_libraries_once(published_.library, draft_.tables()).code
                               : std::nullopt) {
        fields["sass"] = written(code->sass);
        fields["ptx"] = code->ptx.empty() ? Json() : Json(written(code->ptx));
    }
    const Citation source(
        "wheels", fmt::format("the wheels of {} in the Python package index: file names, METADATA and build records",
                              package_.name));
    rows_.put(key, fields, source);
    if (const Json shared = has(described_, offer.version) ? Json() : release_fields(offer); !shared.empty()) {
        rows_.put_release(offer.version, shared, source);
    }
    add_once(described_, offer.version);
    add_once(draft_.changes, fmt::format(fmt::runtime(framework_.is_pytorch() ? "{} {}+{}" : "{} {}"),
                                         framework_.title(), offer.version.str(), name));
}

bool OfferRows::needs_prerelease(const Dependency& wanted) {
    return any_of(wanted.constraint.clauses(), [](const auto& one) { return one.version.is_prerelease(); }) &&
           !pages_.has_release_for(wanted);
}

Json OfferRows::release_fields(const Offer& offer) {
    Json fields = JsonObject();
    for (const Dependency& wanted : offer.requirements) {
        const auto provides_it = [&](const Framework& one) {
            return one != framework_ && one.is_provided_by(wanted.name);
        };
        if (wanted.constraint.empty() || has(published_.companions, wanted.name)) {
            continue;
        }
        if (wanted.name == "torch") {
            fields["torch"] = written(wanted.constraint);
        } else if (any_of(catalog_of(draft_.tables()).frameworks, provides_it)) {
            fields["pins"].push_back(pinned(wanted));
        } else if (needs_prerelease(wanted)) {
            // uv takes a pre-release only of a package that the user names.
            fields["also_install"].push_back(pinned(wanted));
        }
    }
    for (const std::string& name : published_.companions) {
        const Dependency* wanted = find_named(offer.requirements, name);
        if (const std::string companion = wanted != nullptr         ? pinned(*wanted)
                                          : framework_.is_pytorch() ? companion_of(name, offer)
                                                                    : "";
            !companion.empty()) {
            fields["companions"].push_back(companion);
        }
    }
    return fields;
}

std::string OfferRows::companion_of(const std::string& name, const Offer& torch) {
    int tries_left = 8;
    const IndexedReleases* releases = pages_.releases_of(name);
    const IndexedReleases none;
    const IndexedReleases& all = releases != nullptr ? *releases : none;
    for (auto release = all.rbegin(); release != all.rend() && tries_left-- > 0; ++release) {
        const auto wheels = release->second.wheels.find(torch.platform);
        if (wheels == release->second.wheels.end()) {
            continue;
        }
        const auto required =
            RemoteWheel(sources_.connection(), wheels->second.url).requirements({}, torch.platform, Version{3});
        const Dependency* pin = find_named(required, "torch");
        if (pin != nullptr && pin->constraint.allows(torch.version)) {
            const bool takes_later = pin->constraint.allows({torch.version.major(), torch.version.minor() + 1});
            return fmt::format("{}{}{}", name, takes_later ? ">=" : "==", release->first.first.str());
        }
    }
    return "";
}

} // namespace cudacheck::update
