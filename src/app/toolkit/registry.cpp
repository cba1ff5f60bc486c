#include "app/toolkit/lasting.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/detector/windows/expanded.hpp"
#include "cudacheck/model/stored_variables.hpp"

#include <functional>

namespace cudacheck::toolkits::registry {
namespace {

std::optional<std::string> stored(const Host& host, const std::string& name, bool for_all_users) {
    const Result<std::string> text = host.registry_value(variables_key(for_all_users), name);
    if (!text && !text.not_found()) {
        throw InputError("cannot read " + text.error().message);
    }
    return text ? std::optional(*text) : std::nullopt;
}

/// The user's or the machine's `Path`. Its entries stay as they are written, so that none is expanded.
class StoredPath {
public:
    StoredPath(const Host& host, bool for_all_users)
        : host_(host), for_all_users_(for_all_users),
          entries_(path_entries(stored(host, "Path", for_all_users).value_or(""), ';')), before_(entries_) {}

    Words folders() const {
        Words all;
        for (const std::string& entry : entries_) {
            all.push_back(folder_of(entry));
        }
        return all;
    }
    void drop(const std::function<bool(const std::string&)>& goes) {
        std::erase_if(entries_, [&](const std::string& entry) { return goes(folder_of(entry)); });
    }
    void prepend(const Words& folders) { entries_.insert(entries_.begin(), folders.begin(), folders.end()); }
    bool is_changed() const { return entries_ != before_; }
    void add_to(LastingChange& change) const {
        if (is_changed()) {
            change.stored.push_back({"Path", join(entries_, ";"), for_all_users_});
        }
    }

private:
    std::string folder_of(const std::string& entry) const {
        return replace_all(trim(windows::expanded(host_, entry)), "\"", "");
    }

    const Host& host_;
    bool for_all_users_;
    Words entries_;
    Words before_;
};

} // namespace

void choose(const Host& host, const Choice& choice, ToolkitChange& change) {
    const Switch to(host, choice);
    StoredPath everyones(host, true);
    StoredPath own(host, false);
    Words entries = everyones.folders();
    append(entries, own.folders());
    Words folders = to.folders_for("PATH", entries);
    // A folder that the user can write to has no place on the Path of all users and services.
    const bool is_for_all =
        host.identity().is_root &&
        is_inside(choice.toolkit.path, host.variable("ProgramFiles").value_or(R"(C:\Program Files)"));
    own.drop([&](const std::string& entry) { return to.gives_way(entry, folders); });
    everyones.drop([&](const std::string& entry) { return to.gives_way(entry, is_for_all ? folders : Words()); });
    const Words staying = everyones.folders();
    std::erase_if(folders, [&](const std::string& folder) {
        return any_of(staying, [&](const std::string& entry) { return same_path(entry, folder); });
    });
    (is_for_all ? everyones : own).prepend(folders);
    if (everyones.is_changed() && !host.identity().is_root) {
        change.status = InstallEnd::Refused;
        change.message = "The system's Path, which comes before yours, leads to another toolkit. Open a terminal with "
                         "Run as administrator, and run the same command there. Nothing was changed.";
        return;
    }
    everyones.add_to(change.lasting);
    own.add_to(change.lasting);
    const auto either = [&](const std::string& name) {
        const auto users = stored(host, name, false);
        return users ? users : stored(host, name, true);
    };
    for (const auto& [name, value] : to.names(either)) {
        // NVIDIA's installer sets the machine's CUDA_PATH, and one of the user's would hide what a later one sets.
        const bool for_all_users = is_for_all && (stored(host, name, true) || name == "CUDA_PATH");
        if (for_all_users && stored(host, name, true) != value) {
            change.lasting.stored.push_back({name, value, true});
        }
        if (for_all_users ? stored(host, name, false).has_value() : either(name) != value) {
            change.lasting.stored.push_back({name, for_all_users ? std::nullopt : std::optional(value), false});
        }
    }
    if (everyones.is_changed()) {
        change.notes.emplace_back("The system's Path changes, which holds for every user.");
    }
}

void forget(const Host& host, const Toolkit& toolkit, ToolkitChange& change) {
    const auto leads_there = [&](const std::string& path) {
        return is_absolute_path(path) && is_inside(path, toolkit.path);
    };
    Words names(root_variables.begin(), root_variables.end());
    names.insert(names.end(), compiler_variables.begin(), compiler_variables.end());
    for (const bool for_all_users : {true, false}) {
        if (for_all_users && !host.identity().is_root) {
            continue;
        }
        StoredPath path(host, for_all_users);
        // An environment needs its folders without the toolkit too.
        path.drop([&](const std::string& entry) { return toolkit.origin != Origin::Conda && leads_there(entry); });
        path.add_to(change.lasting);
        for (const std::string& name : names) {
            if (leads_there(stored(host, name, for_all_users).value_or(""))) {
                change.lasting.stored.push_back({name, std::nullopt, for_all_users});
            }
        }
    }
}

} // namespace cudacheck::toolkits::registry
