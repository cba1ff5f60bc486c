#include "update/store.hpp"

#include "cudacheck/core/checksum.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/core/program_version.hpp"
#include "cudacheck/host/decode.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

#include <fmt/core.h>

namespace cudacheck::update {
namespace {

constexpr int store_format = 1;

/// Tells this program and its tables from any other.
std::string program_fingerprint() {
    const Tables embedded;
    std::size_t hash = 0;
    for (const std::string& file : Tables::file_names()) {
        hash = (hash * 31) + std::hash<std::string_view>()(embedded.text(file));
    }
    return fmt::format("{}-{:x}", program_version(), hash);
}

TableSet read_set(const JsonField& head, std::string_view body) {
    if (head["format"].small_integer() != store_format) {
        throw InputError("a newer cudacheck wrote them");
    }
    const std::optional<Date> base = Date::parse(head["base"].string());
    if (!base || head["md5"].string() != Checksum::of(Checksum::Kind::Md5, body)) {
        throw InputError("they are damaged");
    }
    TableSet set{.base = *base};
    for (const auto& [name, size] : head["sizes"].members()) {
        const std::string_view text = body.substr(0, static_cast<std::size_t>(size.integer()));
        body.remove_prefix(text.size());
        set.files.emplace(name, text);
    }
    if (!body.empty()) {
        throw InputError("they are damaged");
    }
    return set;
}

std::string user_data_folder(const Host& host) {
    const auto absolute = [&](const char* variable) {
        std::string path = host.variable(variable).value_or("");
        return is_absolute_path(path) ? path : "";
    };
    if (const std::string own = absolute(host.is_windows() ? "LOCALAPPDATA" : "XDG_DATA_HOME"); !own.empty()) {
        return join_path(own, "cudacheck");
    }
    const std::string home = absolute("HOME");
    return home.empty() ? "" : join_path(home, ".local/share/cudacheck");
}

} // namespace

std::string encode_store(const TableSet& set) {
    JsonObject sizes;
    std::string body;
    for (const auto& [name, text] : set.files) {
        sizes.emplace_back(name, text.size());
        body += text;
    }
    const Json head = JsonObject{{"format", store_format},
                                 {"base", set.base.str()},
                                 {"validated_by", program_fingerprint()},
                                 {"md5", Checksum::of(Checksum::Kind::Md5, body)},
                                 {"sizes", std::move(sizes)}};
    return dump(head) + "\n" + body;
}

Result<TableSet> decode_store(std::string_view text) {
    const Result<Json> document = parse_json(before(text, "\n"));
    if (!document) {
        return Error{"they are damaged"};
    }
    try {
        const JsonField head(*document);
        TableSet set = read_set(head, after(text, "\n").value_or(""));
        if (head["validated_by"].text() == program_fingerprint()) {
            return set;
        }
        if (set.base <= latest_date(Tables())) {
            return Error{"this cudacheck came with tables that are at least as new as their base"};
        }
        std::erase_if(set.files, [](const auto& file) { return !has(upstream().release_tables, file.first); });
        require_trustworthy(set.files);
        return set;
    } catch (const InputError& error) {
        return Error{error.what()};
    }
}

std::string TableHome::store_path() const { return join_path(folder, store_name); }

TableHome locate_tables(const Host& host, const std::string& named) {
    const std::string chosen = named.empty() ? host.variable("CUDACHECK_DATA_DIR").value_or("") : named;
    return {.folder = chosen.empty() ? user_data_folder(host) : chosen, .is_named = !chosen.empty()};
}

TableHome open_tables(const Host& host, const std::string& named) {
    TableHome home = locate_tables(host, named);
    const auto take = [&](const std::string& name) {
        if (auto text = host.read(join_path(home.folder, name))) {
            home.loose_files.emplace(name, decode_text(*text));
        } else if (!text.not_found()) {
            throw InputError("cannot read the table " + text.error().message);
        }
    };
    for (const std::string& name : home.is_named ? Tables::file_names() : std::vector<std::string>()) {
        take(name);
    }
    if (home.loose_files.contains(FrameworkCatalog::file)) {
        const Tables so_far(home.loose_files);
        for (const Framework& framework : catalog_of(so_far).frameworks) {
            take(framework.name() + ".json");
        }
    }
    return home;
}

Result<TableSet> read_store(const Host& host, const TableHome& home) {
    if (home.folder.empty()) {
        return Error{"there is no data folder", Error::Kind::NotFound};
    }
    const Result<std::string> text = host.read(home.store_path());
    return text ? decode_store(*text) : text.error();
}

} // namespace cudacheck::update
