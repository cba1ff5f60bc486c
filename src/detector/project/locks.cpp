#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/login.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "detector/project/offers.hpp"
#include "detector/python/owners/manifest.hpp"

#include <fmt/core.h>

#include <set>

namespace cudacheck::project {
namespace {

/// What the formats say of a package, each in its own words.
struct LockEntry {
    const Document& package;
    std::string index;
    /// Its wheels, or its source archive.
    Names files;
    bool is_built_from_source = false;
};

Names file_names(const Document& list) {
    Names names;
    for (const Document* file : list.as_list()) {
        for (const char* key : {"url", "file", "name", "path", "filename"}) {
            if ((*file)[key]) {
                names.push_back((*file)[key].text);
                break;
            }
        }
    }
    return names;
}

bool installs_here(const LockEntry& entry, const Platform& platform) {
    return entry.files.empty() || any_of(entry.files, [&](const std::string& file) {
               return !contains(file, ".whl") || wheel_fits(file, platform);
           });
}

/// It is in the tables, or was built for one PyTorch.
bool matters(const Reading& reading, const Document& package) {
    return reading.tables.get<PackageIndexTable>().find(normal_package_name(package["name"].text)) != nullptr ||
           contains(package["version"].text, "+");
}

void add_entry(Reading& reading, const std::string& file, const LockEntry& entry, Install& install) {
    const std::string name = normal_package_name(entry.package["name"].text);
    const std::string& version = entry.package["version"].text;
    const SourceLine at{file, entry.package["name"].line};
    const Framework* framework = catalog_of(reading.tables).provided_by(name);
    const auto release = Dependency::parse(fmt::format("{}=={}", name, version));
    if (entry.is_built_from_source && framework != nullptr && !framework->extends_pytorch()) {
        reading.leave_open(OpenPoint::Kind::Build, name, at, "It is built from its source.");
    } else if (!installs_here(entry, reading.platform) && (framework != nullptr || is_of_pytorch(name))) {
        reading.setup.refusals.push_back(
            {Refusal::Kind::NotForPlatform, name, at,
             fmt::format("The lock has no wheel of {} {} for {}.", name, printable(version), reading.platform_text())});
    } else if (release && release->constraint.clauses().size() == 1 && installs_here(entry, reading.platform)) {
        install.requirements.push_back(
            {*release, {at}, Wanted::Notation::Generated, without_logins(entry.index), true});
    }
}

Install from_lock(PythonManager installer) {
    return {.installer = installer, .reinstalls = true, .without_dependencies = true};
}

/// uv's lock is a graph, whose edges hold markers.
class UvGraph {
public:
    UvGraph(Reading& reading, const std::string& file, const Sync& sync) : reading_(reading), file_(file), sync_(sync) {
        for (const Document& package : reading.files.toml(file)["package"].items) {
            packages_.insert({package["name"].text, &package});
        }
    }

    std::vector<const Document*> reached() {
        for (const auto& [name, package] : packages_) {
            const Document& source = (*package)["source"];
            if (source["editable"].text == "." || source["virtual"].text == ".") {
                start_at(*package);
            }
        }
        // A workspace without a project of its own installs all of its members.
        for (const std::string& member :
             visited_.empty() ? reading_.files.toml(file_)["manifest"]["members"].texts() : Names()) {
            if (const auto found = packages_.find(member); found != packages_.end()) {
                start_at(*found->second);
            }
        }
        while (!lists_.empty()) {
            const Document* list = lists_.back();
            lists_.pop_back();
            for (const Document& edge : list->items) {
                follow(edge);
            }
        }
        return reached_;
    }

private:
    void start_at(const Document& root) {
        const std::string& name = root["name"].text;
        visit(root, "");
        for (const std::string& extra : sync_.extras) {
            extras_.push_back(fmt::format("extra-{}-{}-{}", name.size(), name, extra));
            visit(root, extra);
        }
        for (const std::string& group : sync_.groups) {
            extras_.push_back(fmt::format("group-{}-{}-{}", name.size(), name, group));
            lists_.push_back(&root["dev-dependencies"][group]);
        }
    }

    void visit(const Document& package, const std::string& extra) {
        if (!visited_.insert({&package, extra}).second) {
            return;
        }
        lists_.push_back(extra.empty() ? &package["dependencies"] : &package["optional-dependencies"][extra]);
        if (extra.empty()) {
            reached_.push_back(&package);
        }
    }

    void follow(const Document& edge) {
        const auto same_source = [](const Document& a, const Document& b) {
            return all_of(a.items, [&](const Document& item) { return b[item.key].text == item.text; });
        };
        for (auto [place, end] = packages_.equal_range(edge["name"].text); place != end; ++place) {
            const Document& package = *place->second;
            const bool is_meant = (!edge["version"] || edge["version"].text == package["version"].text) &&
                                  same_source(edge["source"], package["source"]);
            const bool is_new = edge["extra"] || !visited_.contains({&package, ""});
            if (is_meant && is_new && reading_.holds(edge["marker"].text, {file_, edge.line}, extras_)) {
                visit(package, "");
                for (const std::string& extra : edge["extra"].texts()) {
                    visit(package, extra);
                }
            }
        }
    }

    Reading& reading_;
    const std::string& file_;
    const Sync& sync_;
    /// As the lock's markers name the project's own.
    Names extras_;
    std::multimap<std::string, const Document*> packages_;
    std::set<std::pair<const Document*, std::string>> visited_;
    std::vector<const Document*> lists_;
    std::vector<const Document*> reached_;
};

bool poetry_installs(const Reading& reading, const Document& lock, const Document& package, const SourceLine& at,
                     const Sync& sync) {
    const Document& markers = package["markers"];
    const bool is_in_extra = any_of(lock["extras"].items, [&](const Document& extra) {
        return has(sync.extras, normal_package_name(extra.key)) && has(extra.texts(), package["name"].text);
    });
    const bool is_main = package["groups"] ? has(package["groups"].texts(), "main") : package["category"].text != "dev";
    return (is_main || !sync.without_default_groups) &&
           (!package["optional"].is_true() || markers || is_in_extra || !sync.extras.empty()) &&
           reading.holds((markers.is_table() ? markers["main"] : markers).text, at, sync.extras);
}

/// Whether a lock holds what the project's own file now asks for.
bool is_current(const Reading& reading, const Install& lock, const Install& asked) {
    return all_of(asked.requirements, [&](const Wanted& wanted) {
        const std::string& name = wanted.dependency.name;
        const auto is_it = [&](const Wanted& one) { return one.dependency.name == name; };
        const Wanted* locked = find_first(lock.requirements, is_it);
        if (locked == nullptr || any_of(asked.overrides, is_it)) {
            return !is_of_pytorch(name) || locked != nullptr || !reading.setup.refusals.empty();
        }
        return wanted.dependency.constraint.allows(locked->dependency.constraint.clauses().front().version) &&
               (wanted.index.empty() ||
                pytorch_index_tag(wanted.index, reading.tables) == pytorch_index_tag(locked->index, reading.tables));
    });
}

} // namespace

Install uv_lock(Reading& reading, const std::string& file, const Sync& sync) {
    Install install = from_lock(PythonManager::Uv);
    for (const Document* package : UvGraph(reading, file, sync).reached()) {
        const Document& source = (*package)["source"];
        if (matters(reading, *package)) {
            LockEntry entry{*package, source["registry"].text + source["url"].text, file_names((*package)["wheels"]),
                            source["git"] || source["directory"] || source["editable"]};
            entry.files.resize((*package)["sdist"] ? 0 : entry.files.size());
            add_entry(reading, file, entry, install);
        }
    }
    return install;
}

Install poetry_lock(Reading& reading, const std::string& file, const Sync& sync) {
    const Document& lock = reading.files.toml(file);
    // Before poetry 2, only their wheels tell a package's entries apart.
    std::map<std::string, std::vector<LockEntry>> entries;
    for (const Document& package : lock["package"].items) {
        if (matters(reading, package) && poetry_installs(reading, lock, package, {file, package.line}, sync)) {
            const Document& source = package["source"];
            const Document& files =
                package["files"] ? package["files"] : lock["metadata"]["files"][package["name"].text];
            entries[package["name"].text].push_back(
                {package, source["url"].text, file_names(files),
                 source["type"].text == "git" || source["type"].text == "directory"});
        }
    }
    Install install = from_lock(PythonManager::Poetry);
    for (const auto& [name, alternatives] : entries) {
        const LockEntry* fitting = nullptr;
        for (const LockEntry& entry : alternatives) {
            const bool suits = poetry_constraint(entry.package["python-versions"].text).allows(reading.setup.python);
            fitting = installs_here(entry, reading.platform) && (suits || fitting == nullptr) ? &entry : fitting;
        }
        if (fitting != nullptr || name == "torch" || alternatives.front().package["groups"]) {
            add_entry(reading, file, fitting != nullptr ? *fitting : alternatives.front(), install);
        }
    }
    return install;
}

Install pylock(Reading& reading, const std::string& file) {
    Install install = from_lock(reading.setup.installer);
    for (const Document& package : reading.files.toml(file)["packages"].items) {
        if (matters(reading, package) &&
            reading.holds(package["marker"].text, {file, package.line}, reading.options.extras)) {
            LockEntry entry{package, package["index"].text, file_names(package["wheels"]),
                            package["vcs"] || package["directory"]};
            append(entry.files, file_names(package["archive"]));
            append(entry.files, file_names(package["sdist"]));
            add_entry(reading, file, entry, install);
        }
    }
    return install;
}

void follow_lock(Reading& reading, const std::string& lock_file, LockReader read_lock, const Sync& sync,
                 const Install& asked) {
    if (!lock_file.empty()) {
        const ProjectSetup before = reading.setup;
        // With a lock, no package is left to require what it likes.
        std::erase_if(reading.setup.open_points,
                      [](const OpenPoint& point) { return point.kind == OpenPoint::Kind::Source; });
        Install lock = read_lock(reading, lock_file, sync);
        if (sync.is_frozen || is_current(reading, lock, asked)) {
            for (Wanted& locked : lock.requirements) {
                const Wanted* own = find_first(asked.requirements, [&](const Wanted& one) {
                    return one.dependency.name == locked.dependency.name;
                });
                locked.written.at = own != nullptr ? own->written.at : locked.written.at;
            }
            run_install(reading, lock);
            reading.setup.mentions = before.mentions;
            append(reading.setup.mentions, asked.requirements);
            append(reading.setup.indexes, asked.indexes);
            add_once(reading.setup.locks, lock_file);
            return;
        }
        reading.setup = before;
        add_once(reading.setup.assumptions, fmt::format("{} is out of date, and will be made anew.", lock_file));
    }
    run_install(reading, asked);
}

} // namespace cudacheck::project
