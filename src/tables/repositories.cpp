#include "cudacheck/tables/repositories.hpp"

#include "cudacheck/core/lists.hpp"
#include "tables/fields/fields.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {
namespace {

Repository read_repository(const JsonField& row, const std::string& root_url) {
    const std::string name = safe_fields::name(safe_fields::required(row["name"]));
    return {.name = name,
            .arch = row["arch"].named<CpuArch>(),
            .url = root_url + "/" + name + "/" + safe_fields::name(safe_fields::required(row["folder"])),
            .toolkits = row["toolkits"].constraint(),
            .driver_branches = row["drivers"].optional(&JsonField::constraint),
            .cudnns = row["cudnn"].optional(&JsonField::constraint)};
}

CudnnPackages read_cudnn_packages(const JsonField& row) {
    return {.releases = row["releases"].constraint(),
            .cuda_major = table_fields::number(row["cuda"]),
            .deb = safe_fields::patterns(row["deb"]),
            .rpm = safe_fields::patterns(row["rpm"])};
}

} // namespace

RepositoryTable RepositoryTable::parse(const JsonField& root) {
    const std::string url = safe_fields::url(safe_fields::required(root["url"]));
    return {.keyring = safe_fields::name(safe_fields::required(root["keyring"])),
            .repositories = root["repositories"].list([&](const JsonField& row) { return read_repository(row, url); }),
            .cudnn = root["cudnn"].list(read_cudnn_packages)};
}

const Repository* RepositoryTable::find(std::string_view name, CpuArch arch) const {
    return find_first(repositories, [&](const Repository& row) { return row.name == name && row.arch == arch; });
}

} // namespace cudacheck
