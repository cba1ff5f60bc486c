#include "cudacheck/tables/windows_installer.hpp"

#include "cudacheck/core/lists.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {
namespace {

using safe_fields::required;

InstallerParts read_installer_parts(const JsonField& row) {
    InstallerParts parts{row["cuda"].constraint(), safe_fields::names(required(row["names"]))};
    if (any_of(parts.names, [](const std::string& name) { return contains(name, "."); })) {
        row["names"].fail("expected parts of the toolkit alone, without their version");
    }
    return parts;
}

std::vector<std::string> names_in(const std::vector<InstallerParts>& rows, const Version& cuda) {
    std::vector<std::string> names;
    for (const InstallerParts& row : rows) {
        for (const std::string& name : row.names) {
            if (row.cuda.allows(cuda)) {
                names.push_back(name + "_" + cuda.series().str());
            }
        }
    }
    return names;
}

} // namespace

WindowsInstallerTable WindowsInstallerTable::parse(const JsonField& root) {
    constexpr std::size_t sha256_digits = 64;
    const JsonField zlib = root["zlibwapi"];
    return {.parts = root["parts"].list(read_installer_parts),
            .nsight = root["nsight"].list(read_installer_parts),
            .zlibwapi = {.url = safe_fields::url(required(zlib["url"])),
                         .file = "zlibwapi.zip",
                         .sha256 = safe_fields::checksum(required(zlib["sha256"]), sha256_digits)},
            .zlibwapi_folder = safe_fields::name(required(zlib["folder"]))};
}

std::vector<std::string> WindowsInstallerTable::parts_of(const Version& cuda) const { return names_in(parts, cuda); }

std::vector<std::string> WindowsInstallerTable::nsight_parts_of(const Version& cuda) const {
    return names_in(nsight, cuda);
}

} // namespace cudacheck
