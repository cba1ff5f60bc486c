#include "cudacheck/tables/installers.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/name_pattern.hpp"
#include "tables/fields/fields.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {
namespace {

constexpr std::size_t sha256_digits = 64;
constexpr std::size_t md5_digits = 32;

CpuArch read_arch(const JsonField& row) {
    return row["arch"].optional(&JsonField::named<CpuArch>).value_or(CpuArch::X86_64);
}

std::string read_folder(const JsonField& row, const std::string& usual) {
    return row["folder"].present() ? safe_fields::url(row["folder"])
                                   : replace_all(usual, "{cuda}", row["cuda"].version().str());
}

Download read_download(const JsonField& row, const std::string& folder) {
    const std::string file = safe_fields::name(safe_fields::required(row["file"]));
    return {.url = folder + "/" + file,
            .file = file,
            .sha256 = safe_fields::checksum(row["sha256"], sha256_digits),
            .md5 = safe_fields::checksum(row["md5"], md5_digits),
            .size = row["size"].optional(&JsonField::integer)};
}

DriverRunfile read_driver(const JsonField& row) {
    return {.driver = row["driver"].version(),
            .arch = read_arch(row),
            .download = read_download(row, safe_fields::url(safe_fields::required(row["folder"]))),
            .open_option = safe_fields::text_of(row["open"], "-=", "an option"),
            .proprietary_option = safe_fields::text_of(row["proprietary"], "-=", "an option")};
}

const ToolkitInstaller* find_in(const std::vector<ToolkitInstaller>& rows, const Version& cuda, CpuArch arch) {
    return find_first(rows, [&](const ToolkitInstaller& row) { return row.cuda == cuda && row.arch == arch; });
}

} // namespace

InstallerTable InstallerTable::parse(const JsonField& root) {
    const std::string usual = safe_fields::url(safe_fields::required(root["folder"]));
    const auto read_toolkit = [&](const JsonField& row) {
        return ToolkitInstaller{row["cuda"].version(), read_arch(row), read_download(row, read_folder(row, usual))};
    };
    const auto read_deb = [&](const JsonField& row) {
        return LocalDeb{row["cuda"].version(), read_folder(row, usual),
                        safe_fields::pattern(safe_fields::required(row["file"]))};
    };
    InstallerTable table{.runfiles = root["runfiles"].list(read_toolkit),
                         .exes = root["exes"].list(read_toolkit),
                         .debs = table_fields::ascending(root["debs"], read_deb, &LocalDeb::cuda),
                         .drivers = root["drivers"].list(read_driver),
                         .wsl_deb = safe_fields::pattern(safe_fields::required(root["wsl_deb"]))};
    for (ToolkitInstaller& exe : table.exes) {
        // The oldest addresses have no extension, and Windows runs nothing without one.
        if (!exe.download.file.ends_with(".exe")) {
            exe.download.file += ".exe";
        }
    }
    for (const auto& [name, checksum] : root["checksums"].members()) {
        table.deb_checksums.emplace(name, safe_fields::checksum(checksum, md5_digits));
    }
    return table;
}

const ToolkitInstaller* InstallerTable::runfile(const Version& cuda, CpuArch arch) const {
    return find_in(runfiles, cuda, arch);
}

const ToolkitInstaller* InstallerTable::exe(const Version& cuda, CpuArch arch) const {
    return find_in(exes, cuda, arch);
}

std::optional<Download> InstallerTable::local_deb(const Version& cuda, const Repository& repository) const {
    const LocalDeb* row = table_fields::row_with(debs, cuda, &LocalDeb::cuda);
    if (row == nullptr || !repository.toolkits.allows(cuda)) {
        return std::nullopt;
    }
    const std::string name = filled(repository.name == RepositoryTable::wsl_name ? wsl_deb : row->file,
                                    {{"repository", repository.name},
                                     {"arch", repository.arch == CpuArch::X86_64 ? "amd64" : "arm64"},
                                     {"cuda", row->cuda.str()},
                                     {"series", package_series(cuda)}});
    const auto checksum = deb_checksums.find(name);
    return Download{
        .url = row->folder + "/" + name, .file = name, .md5 = checksum == deb_checksums.end() ? "" : checksum->second};
}

const DriverRunfile* InstallerTable::driver(int branch, CpuArch arch) const {
    return find_first(drivers, [&](const auto& row) { return row.driver.major() == branch && row.arch == arch; });
}

} // namespace cudacheck
