#include "cudacheck/tables/archives.hpp"

#include "cudacheck/core/lists.hpp"
#include "tables/fields/safe_fields.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using safe_fields::required;

std::string archive_name(const JsonField& field) { return safe_fields::name(required(field)); }
std::string sha256(const JsonField& field) { return safe_fields::checksum(required(field), 64); }

std::string root_url(const JsonField& field) {
    constexpr std::string_view host = "https://developer.download.nvidia.com/";
    if (!field.string().starts_with(host)) {
        field.fail(fmt::format("expected a folder of {}", host));
    }
    return safe_fields::url(field);
}

/// NVIDIA names every archive by the same pattern.
Download archive(const std::string& root, const std::string& component, const std::string& version,
                 ArchivePlatform platform) {
    const std::string file = fmt::format("{}-{}-{}-archive.{}", component, name_of(platform), version,
                                         platform == ArchivePlatform::WindowsX86_64 ? "zip" : "tar.xz");
    return {.url = fmt::format("{}/{}/{}/{}", root, component, name_of(platform), file), .file = file};
}

ToolkitArchives read_toolkit(const JsonField& row, const std::string& root) {
    ToolkitArchives release{.version = row["version"].version(), .platform = row["platform"].named<ArchivePlatform>()};
    for (const JsonField& component : row["components"].items()) {
        const std::vector<JsonField> parts = component.items();
        if (parts.size() != 4) {
            component.fail("expected a name, a version, a SHA-256 and a size");
        }
        Download download = archive(root, archive_name(parts[0]), archive_name(parts[1]), release.platform);
        download.sha256 = sha256(parts[2]);
        download.size = parts[3].integer();
        release.components.push_back(std::move(download));
    }
    if (release.components.empty()) {
        row["components"].fail("expected at least one component");
    }
    return release;
}

CudnnArchive read_cudnn(const JsonField& row, ArchivePlatform platform, const JsonField& file,
                        const std::string& root) {
    const std::vector<JsonField> parts = file.items();
    if (parts.empty() || parts.size() > 2) {
        file.fail("expected a SHA-256 and, if known, a size");
    }
    const int cuda = row["cuda"].small_integer();
    Download download = archive(root, "cudnn", fmt::format("{}_cuda{}", archive_name(row["version"]), cuda), platform);
    download.sha256 = sha256(parts[0]);
    if (parts.size() == 2) {
        download.size = parts[1].integer();
    }
    return {row["version"].version(), cuda, platform, std::move(download)};
}

template <typename Row>
void sort_by_version(std::vector<Row>& rows) {
    const auto older = [](const Row& left, const Row& right) { return left.version < right.version; };
    if (!std::is_sorted(rows.begin(), rows.end(), older)) {
        std::stable_sort(rows.begin(), rows.end(), older);
    }
}

} // namespace

std::optional<ArchivePlatform> archive_platform(const System& system) {
    if (system.family == OsFamily::Macos || system.jetson.is_present() || system.arch == CpuArch::Other) {
        return std::nullopt;
    }
    if (system.arch == CpuArch::Aarch64) {
        return system.is_windows() ? std::nullopt : std::optional(ArchivePlatform::LinuxSbsa);
    }
    return system.is_windows() ? ArchivePlatform::WindowsX86_64 : ArchivePlatform::LinuxX86_64;
}

ToolkitArchiveTable ToolkitArchiveTable::parse(const JsonField& root) {
    const std::string url = root_url(root["root"]);
    ToolkitArchiveTable table{root["releases"].list([&](const JsonField& row) { return read_toolkit(row, url); })};
    sort_by_version(table.releases);
    return table;
}

const ToolkitArchives* ToolkitArchiveTable::find(const Version& version, const System& system) const {
    const auto platform = archive_platform(system);
    return find_first(releases,
                      [&](const ToolkitArchives& row) { return row.platform == platform && row.version == version; });
}

CudnnArchiveTable CudnnArchiveTable::parse(const JsonField& root) {
    const std::string url = root_url(root["root"]);
    CudnnArchiveTable table;
    for (const JsonField& row : root["releases"].items()) {
        for (const auto& [key, file] : row["files"].members()) {
            const auto platform = from_name<ArchivePlatform>(key);
            if (!platform) {
                file.fail("expected one of the platforms " + join(names_of<ArchivePlatform>(), ", "));
            }
            table.archives.push_back(read_cudnn(row, *platform, file, url));
        }
    }
    sort_by_version(table.archives);
    return table;
}

const CudnnArchive* CudnnArchiveTable::find(const Version& version, int cuda_major, const System& system) const {
    const auto platform = archive_platform(system);
    const auto found = std::find_if(archives.rbegin(), archives.rend(), [&](const CudnnArchive& row) {
        return row.platform == platform && row.cuda_major == cuda_major && row.version.starts_with(version);
    });
    return found == archives.rend() ? nullptr : &*found;
}

} // namespace cudacheck
