#include "cudacheck/tables/systems.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"
#include "tables/fields/fields.hpp"
#include "tables/fields/safe_fields.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

namespace fields = table_fields;
Distribution read_distribution(const JsonField& row) {
    Distribution distribution{.id = safe_fields::name(safe_fields::required(row["id"])),
                              .name = safe_fields::text_of(row["name"], " !_", "a plain name"),
                              .aliases = safe_fields::names(row["aliases"]),
                              .like = safe_fields::names(row["like"]),
                              .base = safe_fields::name(row["base"]),
                              .immutable = row["immutable"].flag()};
    for (const auto& [own, base] : row["versions"].members()) {
        const auto version = Version::parse(own);
        if (!version) {
            base.fail("expected a version as the key");
        }
        distribution.base_versions.emplace_back(*version, base.version());
    }
    return distribution;
}

std::string release_name(const Distribution& distribution, const std::optional<Version>& version) {
    return version ? distribution.name + " " + version->str() : distribution.name;
}

SystemRelease read_release(const JsonField& row, const std::vector<Distribution>& distributions) {
    const Distribution* distribution = fields::row_with(distributions, row["id"].string(), &Distribution::id);
    if (distribution == nullptr) {
        row["id"].fail("is not among the distributions");
    }
    const auto version = fields::version(row["version"]);
    return {.id = distribution->id,
            .version = version,
            .name = release_name(*distribution, version),
            .codename = safe_fields::name(row["codename"]),
            .packaging = safe_fields::name(row["packaging"]),
            .repository = safe_fields::name(row["repository"]),
            .method = row["method"].optional(&JsonField::named<Method>),
            .glibc = fields::version(row["glibc"]),
            .python = fields::version(row["python"]),
            .python_externally_managed = row["managed"].flag(),
            .gcc = fields::number(row["gcc"]),
            .other_gcc = row["other_gcc"].list(&JsonField::small_integer),
            .driver_branches = row["drivers"].list(&JsonField::small_integer),
            .non_free_driver = fields::number(row["non_free_driver"]),
            .packaged_toolkits = fields::constraint(row["packaged_toolkits"])};
}

Jetpack read_jetpack(const JsonField& row) {
    return {row["jetpack"].version(), row["l4t"].version(), row["cuda"].version(), fields::version(row["cudnn"])};
}

JetsonSeries read_jetson_series(const JsonField& row) {
    return {row["l4t"].small_integer(), row["ubuntu"].version(), row["capabilities"].list(fields::capability),
            row["usual_gpu"].string(), row["sbsa"].flag()};
}

const SystemRelease* release_of(const SystemTable& table, std::string_view id, const std::optional<Version>& version) {
    return find_first(table.releases, [&](const SystemRelease& release) {
        return release.id == id && (!release.version || (version && version->starts_with(*release.version)));
    });
}

const SystemRelease* base_release(const SystemTable& table, const Distribution& derivative,
                                  const std::optional<Version>& version) {
    if (derivative.base_versions.empty()) {
        return release_of(table, derivative.base, version);
    }
    const auto* pair = find_first(derivative.base_versions,
                                  [&](const auto& entry) { return version && version->starts_with(entry.first); });
    return pair == nullptr ? nullptr : release_of(table, derivative.base, pair->second);
}

/// A derivative that the table does not name. Where the base has codenames, only they tell the release: the
/// derivative's own numbers mean nothing.
const SystemRelease* release_by_likeness(const SystemTable& table, const System& system) {
    for (const std::string& base : system.like) {
        const SystemRelease* named = find_first(table.releases, [&](const SystemRelease& release) {
            return release.id == base && !release.codename.empty() && release.codename == system.codename;
        });
        const SystemRelease* numbered = release_of(table, base, system.version);
        if (named != nullptr || (numbered != nullptr && numbered->codename.empty())) {
            return named != nullptr ? named : numbered;
        }
    }
    return nullptr;
}

// What `--os` takes

/// Lower-case letters, digits and dots: "Ubuntu 22.04" gives "ubuntu22.04".
std::string squeezed(std::string_view name) {
    std::string result;
    for (const char c : name) {
        if (!is_space(c) && !contains("-_!:", {&c, 1})) {
            result += to_lower(c);
        }
    }
    return result;
}

bool is_called(const Distribution& distribution, std::string_view word) {
    return word == squeezed(distribution.id) || word == squeezed(distribution.name) ||
           has(distribution.aliases, word) || word == distribution.id + "linux";
}

/// The versions of a distribution that have a row, its own or its base's. A rolling release has an empty one.
std::vector<std::optional<Version>> known_versions(const SystemTable& table, const Distribution& distribution) {
    std::vector<std::optional<Version>> versions;
    for (const auto& pair : distribution.base_versions) {
        versions.emplace_back(pair.first);
    }
    const std::string& id = distribution.base.empty() ? distribution.id : distribution.base;
    for (const SystemRelease& release : table.releases) {
        if (release.id == id && distribution.base_versions.empty()) {
            versions.push_back(release.version);
        }
    }
    return versions;
}

/// The newest release of each comes first.
std::vector<std::string> known_names(const SystemTable& table, const std::vector<Distribution>& distributions) {
    std::vector<std::string> names;
    for (const Distribution& distribution : distributions) {
        auto versions = known_versions(table, distribution);
        std::sort(versions.rbegin(), versions.rend());
        for (const auto& version : versions) {
            names.push_back(distribution.id + (version ? version->str() : ""));
        }
    }
    return names;
}

[[noreturn]] void reject_system(std::string_view name, const std::string& hint) {
    throw InputError(fmt::format("unknown system '{}'; {}", printable(trim(name)), hint));
}

/// `word` is `name` without "wsl" and without its version.
std::string distribution_hint(const SystemTable& table, std::string_view name, std::string_view word, bool wsl) {
    const std::vector<std::string> names = known_names(table, table.distributions);
    const std::string* ubuntu = find_first(names, [](const std::string& one) { return one.starts_with("ubuntu"); });
    const std::string example = ubuntu != nullptr ? *ubuntu : "ubuntu24.04";
    if (wsl) {
        return "name the Linux distribution that runs in WSL, such as wsl-" + example;
    }
    if (word.starts_with("mac") || word == "osx" || word == "darwin") {
        return "current CUDA releases run only on Linux and Windows";
    }
    if (const auto guess = nearest(trim(name), names)) {
        return fmt::format("did you mean '{}'?", *guess);
    }
    std::vector<std::string> ids;
    for (const Distribution& distribution : table.distributions) {
        ids.push_back(distribution.id);
    }
    ids.emplace_back("jetpack");
    return fmt::format("give a name and its release, such as {}. The names are {}", example, join_prose(ids));
}

std::string release_hint(const SystemTable& table, const Distribution& distribution, bool wsl) {
    std::vector<std::string> names = known_names(table, {distribution});
    if (names.empty()) {
        return "no release of it is known";
    }
    for (std::string& name : names) {
        name.insert(0, wsl ? "wsl-" : "");
    }
    names.front() += names.size() > 1 ? " (the newest known)" : "";
    return "choose " + join_prose(names, "or");
}

/// "22.04", "2204", "22.04lts" and "15sp6".
std::optional<Version> read_version(std::string_view text, const std::vector<std::optional<Version>>& known) {
    const std::string number = replace_all(before(text, "lts"), "sp", ".");
    for (const auto& version : known) {
        if (version && number == replace_all(version->str(), ".", "")) {
            return version;
        }
    }
    return Version::parse(number);
}

/// "6.2" is that release. "6" and "5.0", which are none, are the newest that begin so.
const Jetpack* jetpack_named(const SystemTable& table, const Version& version) {
    const Jetpack* newest = nullptr;
    const Jetpack* exact = nullptr;
    for (const Jetpack& row : table.jetpacks) {
        newest = row.version.starts_with(version) ? &row : newest;
        exact = version.size() > 1 && row.version == version ? &row : exact;
    }
    return exact != nullptr ? exact : newest;
}

System describe_jetpack(const SystemTable& table, std::string_view name, const std::optional<Version>& version) {
    const Jetpack* jetpack = version ? jetpack_named(table, *version) : nullptr;
    const JetsonSeries* series = jetpack != nullptr ? table.series_of({.jetson = jetpack->l4t}) : nullptr;
    if (series == nullptr) {
        std::vector<std::string> names;
        for (auto row = table.jetpacks.rbegin(); row != table.jetpacks.rend(); ++row) {
            add_once(names, "jetpack" + row->version.series().str());
        }
        reject_system(name, "choose " + join_prose(names, "or"));
    }
    System system = table.describe("ubuntu" + series->ubuntu.str());
    system.name = fmt::format("JetPack {} ({})", jetpack->version.str(), system.name);
    system.arch = CpuArch::Aarch64;
    system.jetson = jetpack->l4t;
    return system;
}

} // namespace

SystemTable SystemTable::parse(const JsonField& root) {
    SystemTable table;
    table.distributions = root["distributions"].list(read_distribution);
    table.releases =
        root["releases"].list([&](const JsonField& row) { return read_release(row, table.distributions); });
    table.jetpacks = fields::ascending(root["jetpacks"], read_jetpack, &Jetpack::l4t);
    table.jetson_series = root["jetson_series"].list(read_jetson_series);
    return table;
}

const SystemRelease* SystemTable::find(const System& system) const {
    const Distribution* distribution = fields::row_with(distributions, system.id, &Distribution::id);
    if (distribution != nullptr && distribution->base.empty()) {
        return release_of(*this, system.id, system.version);
    }
    const SystemRelease* release = release_by_likeness(*this, system);
    return release == nullptr && distribution != nullptr ? base_release(*this, *distribution, system.version) : release;
}

const Jetpack* SystemTable::jetpack(const Version& l4t) const {
    const Jetpack* found = nullptr;
    for (const Jetpack& row : jetpacks) {
        if (row.l4t.major() == l4t.major() && row.l4t <= l4t) {
            found = &row;
        }
    }
    return found;
}

const JetsonSeries* SystemTable::series_of(const System& system) const {
    return find_first(jetson_series, [&](const JetsonSeries& row) {
        return system.jetson.is_present() && row.l4t == system.jetson->major();
    });
}

System SystemTable::describe(std::string_view name) const {
    const std::string whole = squeezed(name);
    std::string_view text = whole;
    const bool wsl = text.starts_with("wsl");
    if (wsl) {
        text.remove_prefix(text.starts_with("wsl2") ? 4 : 3);
    }
    const std::string_view word = text.substr(0, text.find_first_of("0123456789"));
    if (!wsl && (word == "jetpack" || word == "jp" || word == "jetson")) {
        return describe_jetpack(*this, name, Version::parse(text.substr(word.size())));
    }
    const Distribution* distribution = find_first(distributions, [&](const auto& row) { return is_called(row, word); });
    const bool windows = distribution != nullptr && distribution->id == "windows";
    if (distribution == nullptr || (wsl && windows)) {
        reject_system(name, distribution_hint(*this, name, word, wsl));
    }

    System system{.family = windows ? OsFamily::Windows : OsFamily::Linux,
                  .id = distribution->id,
                  .version = read_version(text.substr(word.size()), known_versions(*this, *distribution)),
                  .like = distribution->like};
    const SystemRelease* release = find(system);
    if (release == nullptr) {
        reject_system(name, release_hint(*this, *distribution, wsl));
    }
    system.codename = release->codename;
    system.name = release_name(*distribution, system.version);
    system.arch = CpuArch::X86_64;
    if (release->glibc) {
        system.glibc = *release->glibc;
    }
    system.wsl = wsl ? Wsl::Version2 : Wsl::None;
    system.immutable = distribution->immutable;
    system.jetson = Fact<Version>::absent();
    return system;
}

} // namespace cudacheck
