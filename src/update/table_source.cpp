#include "cudacheck/update/table_source.hpp"

#include "update/store.hpp"

namespace cudacheck {

Tables load_tables(const Host& host, const std::string& folder) {
    update::TableHome home = update::open_tables(host, folder);
    if (!home.loose_files.empty()) {
        Tables tables(std::move(home.loose_files));
        validate(tables);
        return tables;
    }
    Result<update::TableSet> stored = update::read_store(host, home);
    if (home.is_named && stored.not_found()) {
        const auto listing = host.list(home.folder);
        throw InputError(listing ? "the data folder " + home.folder + " holds no table, such as toolkits.json"
                                 : "cannot read the data folder " + listing.error().message);
    }
    return stored ? Tables(std::move(stored->files)) : Tables();
}

} // namespace cudacheck
