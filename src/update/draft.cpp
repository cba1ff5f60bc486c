#include "update/draft.hpp"

#include "cudacheck/core/lists.hpp"

namespace cudacheck::update {
namespace {

Json& member(Json& object, std::string_view key, const Json& if_missing) {
    if (const Json* found = object.find(key); found == nullptr || found->is_null()) {
        object.set(key, if_missing);
    }
    return find_first(*object.get_if<Json::Object>(), [&](const auto& one) { return one.first == key; })->second;
}

/// A row's first version stands for a list of them, and a branch's number for a version.
Version rank_of(const Json& value) {
    if (const auto* list = value.get_if<Json::Array>()) {
        return list->empty() ? Version() : rank_of(list->front());
    }
    const auto* text = value.get_if<std::string>();
    return Version::parse(text != nullptr ? *text : value.dump()).value_or(Version());
}

} // namespace

Version version_in(const Json& row, std::string_view key) {
    const Json* value = row.find(key);
    return value != nullptr ? rank_of(*value) : Version();
}

std::string text_in(const Json& row, std::string_view key) { return JsonField(row)[key].text(); }

Json::Array& DraftTable::rows(std::string_view list) {
    return *member(document_, list, Json::Array()).get_if<Json::Array>();
}

Json* DraftTable::find(std::string_view list, std::string_view key, const Version& version) {
    return find_first(rows(list), [&](const Json& row) { return version_in(row, key) == version; });
}

void DraftTable::add(std::string_view list, std::string_view key, Json::Object row, const std::string& url) {
    std::erase_if(row, [](const Json::Member& field) { return field.second.is_null(); });
    row.emplace_back("source", Json::Array{source_key(url)});
    Json added(std::move(row));
    const Version rank = version_in(added, key);
    Json::Array& all = rows(list);
    const auto last =
        std::find_if(all.rbegin(), all.rend(), [&](const Json& it) { return version_in(it, key) <= rank; });
    all.insert(last.base(), std::move(added));
}

void DraftTable::amend(Json& row, std::string_view key, Json value, const std::string& url) {
    row.set(key, std::move(value));
    Json& source = member(row, "source", Json::Array());
    if (source.get_if<Json::Array>() == nullptr) {
        source = Json::Array(1, source);
    }
    add_once(*source.get_if<Json::Array>(), source_key(url));
}

std::string DraftTable::source_key(const std::string& url) {
    Json& sources = member(document_, "sources", Json::Object());
    for (const auto& [key, address] : JsonField(sources).members()) {
        if (address.present() && address.json() == Json(url)) {
            return std::string(key);
        }
    }
    // The path alone: "cuda/redist/redistrib_13.0.2.json".
    std::string key = replace_all(after(after(url, "://").value_or(url), "/").value_or(url), "compute/", "");
    sources.set(key, url);
    return key;
}

DraftTable& Draft::table(std::string_view file) {
    if (const auto found = opened_.find(file); found != opened_.end()) {
        return found->second;
    }
    return opened_.emplace(file, DraftTable(*Json::parse(tables_.text(file)))).first->second;
}

Tables::Files Draft::changed_files(Date today) {
    Tables::Files files;
    for (auto& [name, table] : opened_) {
        if (table.is_changed()) {
            table.document().set("updated", today.str());
            files.emplace(name, laid_out(table.document()));
        }
    }
    return files;
}

} // namespace cudacheck::update
