#include "cudacheck/tables/package_index.hpp"

#include "cudacheck/core/lists.hpp"
#include "tables/fields/fields.hpp"

namespace cudacheck {
namespace {

IndexRelease read_release(const JsonField& row) {
    IndexRelease release{.python = table_fields::constraint(row["python"]),
                         .glibc = table_fields::version(row["glibc"]),
                         .requirements = row["requires"].strings(),
                         .is_yanked = row["yanked"].flag()};
    for (const std::string_view word : words(row["versions"].string())) {
        const auto version = Version::parse(word);
        if (!version) {
            row["versions"].fail("expected versions");
        }
        release.versions.push_back(*version);
    }
    if (release.versions.empty()) {
        row["versions"].fail("expected at least one");
    }
    if (row["wheels"].present()) {
        release.wheels.emplace();
    }
    for (const auto& [platform, pythons] : row["wheels"].members()) {
        const auto os = from_name<OsFamily>(before(platform, "-"));
        const auto arch = from_name<CpuArch>(after(platform, "-").value_or(""));
        if (!os || !arch) {
            pythons.fail("expected a platform such as linux-x86_64");
        }
        release.wheels->push_back({*os, *arch, pythons.constraint()});
    }
    return release;
}

} // namespace

const IndexRelease* IndexPackage::find(const Version& version) const {
    return find_first(releases, [&](const IndexRelease& release) {
        return lists_every_version ? has(release.versions, version)
                                   : release.versions.front() <= version && version <= release.versions.back();
    });
}

PackageIndexTable PackageIndexTable::parse(const JsonField& root) {
    PackageIndexTable table;
    const std::vector<std::string_view> exact = words(root["exact"].string());
    for (const auto& [name, rows] : root["packages"].members()) {
        if (rows.items().empty()) {
            rows.fail("expected releases");
        }
        table.packages[std::string(name)] = {has(exact, name), rows.list(read_release)};
    }
    return table;
}

const IndexPackage* PackageIndexTable::find(std::string_view name) const {
    const auto place = packages.find(name);
    return place != packages.end() ? &place->second : nullptr;
}

} // namespace cudacheck
