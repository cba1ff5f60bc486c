#include "cudacheck/tables/upstream.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/text.hpp"
#include "tables/fields/safe_fields.hpp"

namespace cudacheck {
namespace {

std::string read_download_folder(const JsonField& field) {
    if (!field.string().ends_with('/')) {
        field.fail("expected an address that ends with a slash");
    }
    return safe_fields::url(field);
}

ManifestIndex read_index(const JsonField& row) { return {read_download_folder(row["index"]), row["oldest"].version()}; }

NamedMirror read_mirror(const JsonField& row) {
    const auto address = [&](const char* key) { return without_final_slashes(read_download_folder(row[key])); };
    return {safe_fields::name(row["name"]), address("toolkits"), address("drivers"), address("pytorch")};
}

PublishedPackage read_published(const JsonField& row) {
    return {.framework = safe_fields::package_name(row["name"]),
            .package = row["package"].string(),
            .wheels = row["wheels"].text(),
            .library = row["library"].text(),
            .companions = row["companions"].list(safe_fields::package_name),
            .per_release = row["per_release"].flag(),
            .keeps_caveat = row["keeps_caveat"].flag(),
            .index = row["index"].text()};
}

} // namespace

UpstreamTable UpstreamTable::parse(const JsonField& root) {
    UpstreamTable table{.toolkits = read_index(root["toolkits"]),
                        .cudnn = read_index(root["cudnn"]),
                        .installer_list = safe_fields::url(safe_fields::required(root["installers"]["list"])),
                        .driver_list = safe_fields::url(safe_fields::required(root["drivers"]["list"])),
                        .pytorch_index = read_download_folder(root["pytorch"]["index"]),
                        .frameworks = root["frameworks"].list(read_published),
                        .release_tables = safe_fields::names(root["release_tables"]),
                        .components_to_take = safe_fields::names(root["components"]["take"]),
                        .components_to_leave = safe_fields::names(root["components"]["leave"]),
                        .download_roots = root["download_roots"].list(read_download_folder),
                        .mirrors = root["mirrors"].list(read_mirror)};
    for (std::string& name : table.release_tables) {
        name += ".json";
    }
    return table;
}

bool UpstreamTable::takes_component(std::string_view name) const {
    return starts_with_any(name, components_to_take) && !starts_with_any(name, components_to_leave);
}

bool UpstreamTable::is_known_address(std::string_view url) const {
    return starts_with_any(url, download_roots) && !contains(url, "..");
}

} // namespace cudacheck
