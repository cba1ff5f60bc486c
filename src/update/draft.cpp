#include "update/draft.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"

namespace cudacheck::update {
namespace {

Json& member(Json& object, std::string_view key, const Json& if_missing) {
    Json& value = object[key];
    if (value.is_null()) {
        value = if_missing;
    }
    return value;
}

/// A row's first version stands for a list of them, and a branch's number for a version.
Version rank_of(const Json& value) {
    if (const auto* list = value.get_ptr<const JsonArray*>()) {
        return list->empty() ? Version() : rank_of(list->front());
    }
    const auto* text = value.get_ptr<const std::string*>();
    return Version::parse(text != nullptr ? *text : value.dump()).value_or(Version());
}

} // namespace

Version version_in(const Json& row, std::string_view key) {
    const Json* value = member_of(row, key);
    return value != nullptr ? rank_of(*value) : Version();
}

std::string text_in(const Json& row, std::string_view key) { return JsonField(row)[key].text(); }

JsonArray& DraftTable::rows(std::string_view list) {
    return member(document_, list, JsonArray()).get_ref<JsonArray&>();
}

Json* DraftTable::find(std::string_view list, std::string_view key, const Version& version) {
    return find_first(rows(list), [&](const Json& row) { return version_in(row, key) == version; });
}

void DraftTable::add(std::string_view list, std::string_view key, JsonObject row, const std::string& url) {
    Json added;
    for (auto& [name, value] : row) {
        if (!value.is_null()) {
            added[name] = std::move(value);
        }
    }
    added["source"] = JsonArray{source_key(url)};
    const Version rank = version_in(added, key);
    JsonArray& all = rows(list);
    const auto last =
        std::find_if(all.rbegin(), all.rend(), [&](const Json& it) { return version_in(it, key) <= rank; });
    all.insert(last.base(), std::move(added));
}

void DraftTable::amend(Json& row, std::string_view key, Json value, const std::string& url) {
    row[key] = std::move(value);
    Json& source = member(row, "source", JsonArray());
    if (!source.is_array()) {
        source = JsonArray(1, source);
    }
    add_once(source.get_ref<JsonArray&>(), source_key(url));
}

std::string DraftTable::source_key(const std::string& url) {
    Json& sources = member(document_, "sources", JsonObject());
    for (const auto& [key, address] : JsonField(sources).members()) {
        if (address.present() && address.json() == Json(url)) {
            return std::string(key);
        }
    }
    // The path alone: "cuda/redist/redistrib_13.0.2.json".
    std::string key = replace_all(after(after(url, "://").value_or(url), "/").value_or(url), "compute/", "");
    sources[key] = url;
    return key;
}

DraftTable& Draft::table(std::string_view file) {
    if (const auto found = opened_.find(file); found != opened_.end()) {
        return found->second;
    }
    return opened_.emplace(file, DraftTable(*parse_json(tables_.text(file)))).first->second;
}

Tables::Files Draft::changed_files(Date today) {
    Tables::Files files;
    for (auto& [name, table] : opened_) {
        if (table.is_changed()) {
            table.document()["updated"] = today.str();
            files.emplace(name, laid_out(table.document()));
        }
    }
    return files;
}

} // namespace cudacheck::update
