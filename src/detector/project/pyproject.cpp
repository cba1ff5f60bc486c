#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/login.hpp"
#include "detector/project/offers.hpp"
#include "detector/python/owners/manifest.hpp"

#include <fmt/core.h>

// A `pyproject.toml`, as pip, uv and poetry each read it.
namespace cudacheck::project {
namespace {

using Notation = Wanted::Notation;
using Role = IndexUse::Role;

const Document* member_named(const Document& table, const std::string& normal_name) {
    return find_first(table.items, [&](const Document& item) { return normal_package_name(item.key) == normal_name; });
}

class Pyproject {
public:
    Pyproject(Reading& reading, const std::string& folder)
        : reading_(reading), folder_(folder), file_(reading.locate(path_below(folder, "pyproject.toml"))),
          root_(file_.empty() ? nothing() : reading.files.toml(file_)), poetry_(root_["tool"]["poetry"]),
          uv_(root_["tool"]["uv"]) {
        for (const Document* table : {&root_["project"]["optional-dependencies"], &poetry_["extras"]}) {
            for (const Document& extra : table->items) {
                extras_.push_back(normal_package_name(extra.key));
                add_once(reading.setup.extras, extras_.back());
            }
        }
    }

    /// Otherwise they are in `setup.py`, or there is no such file.
    bool states_requirements() const {
        const bool is_dynamic = has(root_["project"]["dynamic"].texts(), "dependencies");
        return poetry_["dependencies"] || dynamic_files() || (root_["project"] && !is_dynamic) ||
               (uv_["workspace"] && !is_dynamic);
    }

    Names chosen_extras(const Sync& sync) const {
        for (const std::string& extra : sync.extras) {
            if (!has(extras_, extra) && !reading_.setup.image) {
                refuse({file_}, fmt::format("it has no extra '{}'{}", printable(extra),
                                            extras_.empty() ? "" : "; choose " + printable(join_prose(extras_, "or"))));
            }
        }
        return sync.all_extras ? extras_ : sync.extras;
    }

    void add_requirements(Names extras, const Names& groups, Install& install) {
        const std::size_t first = install.requirements.size();
        add_list(root_["project"]["dependencies"], install);
        for (const std::string& file : dynamic_files().texts()) {
            add_requirements_file(reading_, path_below(folder_, file), at(dynamic_files()), install);
        }
        add_groups(groups, install);
        // An extra may ask for others of the same project.
        const std::string own_name = normal_package_name(root_["project"]["name"].text);
        for (std::size_t index = 0, seen = first; index <= extras.size(); ++index) {
            for (; seen < install.requirements.size(); ++seen) {
                const Dependency& dependency = install.requirements[seen].dependency;
                for (const std::string_view extra :
                     split(dependency.name == own_name ? std::string_view(dependency.extras) : "", ',')) {
                    add_once(extras, normal_package_name(extra));
                }
            }
            if (const Document* list = index < extras.size()
                                           ? member_named(root_["project"]["optional-dependencies"], extras[index])
                                           : nullptr) {
                add_list(*list, install);
            }
        }
        std::erase_if(install.requirements, [&](const Wanted& one) { return one.dependency.name == own_name; });
        add_poetry_table(poetry_["dependencies"], extras, install);
    }

    void add_uv_settings(const Names& extras, const Names& groups, Install& install) {
        for (const Document* index : uv_["index"].as_list()) {
            if (!(*index)["explicit"].is_true()) {
                install.indexes.push_back(
                    index_use((*index)["default"].is_true() ? Role::Main : Role::Extra, (*index)["url"]));
            }
        }
        for (const auto& [key, role] :
             {std::pair("extra-index-url", Role::Extra), {"index-url", Role::Main}, {"find-links", Role::Links}}) {
            for (const Document* url : uv_[key].as_list()) {
                install.indexes.push_back(index_use(role, *url));
            }
        }
        install.compares_indexes = install.compares_indexes || uv_["index-strategy"].text.starts_with("unsafe");
        for (const auto& [key, list] : {std::pair("override-dependencies", &install.overrides),
                                        {"constraint-dependencies", &install.constraints}}) {
            Install own;
            add_list(uv_[key], own);
            append(*list, own.requirements);
        }
        for (const Document& sources : uv_["sources"].items) {
            for (const Document* source : sources.as_list()) {
                const auto is_chosen = [&](const char* key, const Names& chosen) {
                    return !(*source)[key] || has(chosen, normal_package_name((*source)[key].text));
                };
                if (is_chosen("extra", extras) && is_chosen("group", groups) &&
                    reading_.holds((*source)["marker"].text, at(*source), extras)) {
                    take_source(normal_package_name(sources.key), *source, uv_["index"], "index", install);
                }
            }
        }
    }

    void add_poetry_settings(const Sync& sync, Install& install) {
        for (const Document& group : poetry_["group"].items) {
            if ((!group["optional"].is_true() && !sync.without_default_groups) ||
                has(sync.groups, normal_package_name(group.key))) {
                add_poetry_table(group["dependencies"], {}, install);
            }
        }
        for (const Document* source : poetry_["source"].as_list()) {
            const std::string& priority = (*source)["priority"].text;
            if ((*source)["url"] && !(*source)["secondary"].is_true() &&
                !has(spelled("explicit", "supplemental", "secondary"), priority)) {
                install.indexes.push_back(index_use(Role::Extra, (*source)["url"]));
            }
        }
    }

    /// uv locks all extras and groups together, but for those that are declared to conflict.
    Sync all_that_is_locked(Sync chosen) const {
        const auto conflicts = [&](const char* kind, const std::string& name) {
            return any_of(uv_["conflicts"].items, [&](const Document& set) {
                return any_of(set.items,
                              [&](const Document& one) { return normal_package_name(one[kind].text) == name; });
            });
        };
        for (const std::string& extra : extras_) {
            append(chosen.extras, conflicts("extra", extra) ? Names() : Names{extra});
        }
        for (const Document& group : root_["dependency-groups"].items) {
            append(chosen.groups, conflicts("group", normal_package_name(group.key)) ? Names() : Names{group.key});
        }
        return chosen;
    }

    Install as_uv_reads_it(const Sync& sync) {
        Install install = new_install(reading_, PythonManager::Uv);
        add_requirements(sync.extras, sync.groups, install);
        add_uv_settings(sync.extras, sync.groups, install);
        return install;
    }

    /// Those that make uv pass over the newest releases, or ask other indexes.
    void leave_uv_settings_open() const {
        for (const char* key : {"exclude-newer", "resolution"}) {
            if (uv_[key].text.starts_with("20") || uv_[key].text.starts_with("lowest")) {
                reading_.leave_open(OpenPoint::Kind::Source, fmt::format("the setting {}", key), at(uv_[key]));
            }
        }
        if (const std::string own = reading_.locate(path_below(folder_, "uv.toml"));
            !own.empty() && contains(reading_.files.text(own), "index")) {
            reading_.leave_open(OpenPoint::Kind::Build, any_framework, {own}, "The indexes of this file are not read.");
        }
    }

    const Names& extras() const { return extras_; }

    Names default_groups(const Sync& sync) const {
        Names groups = sync.groups;
        if (!sync.without_default_groups) {
            append(groups, uv_["default-groups"] ? uv_["default-groups"].texts() : Names{"dev"});
        }
        return groups;
    }

    /// uv fetches a Python that suits the project, and the others refuse one that does not.
    void settle_python(bool fetches_one) {
        const Document& named = root_["project"]["requires-python"] ? root_["project"]["requires-python"]
                                                                    : poetry_["dependencies"]["python"];
        const Constraint allowed = poetry_constraint(named.text);
        const std::string pin_file = fetches_one ? reading_.locate(path_below(folder_, ".python-version")) : "";
        const std::string pin(pin_file.empty() ? "" : trim(before(reading_.files.text(pin_file), "\n")));
        const auto pinned = Version::parse_leading(after(pin, "-").value_or(after(pin, "@").value_or(pin)));
        const Version now = reading_.setup.python;
        constexpr int late_patch = 99;
        const bool suits = allowed.allows(now) ||
                           (now.size() == 2 && allowed.allows({now.major(), now.minor(), late_patch})) ||
                           (now.size() == 2 && any_of(allowed.clauses(), [&](const Constraint::Clause& one) {
                                return one.version.starts_with(now) && allowed.allows(one.version);
                            }));
        if (pinned && pinned->size() > 1 && !reading_.variables.contains("UV_PYTHON")) {
            reading_.use_python(*pinned);
            reading_.setup.python_written = {{pin_file, 1}, pin};
        } else if (!suits && (fetches_one || reading_.has_other_pythons)) {
            reading_.guess_python(allowed);
        } else if (!suits) {
            reading_.setup.refusals.push_back(
                {Refusal::Kind::NotForPlatform, "the project", at(named),
                 fmt::format("It requires Python {}, and this is {}.", printable(named.text), now.str())});
        }
    }

    const std::string& file() const { return file_; }

private:
    static const Document& nothing() {
        static const Document empty;
        return empty;
    }
    const Document& dynamic_files() const { return root_["tool"]["setuptools"]["dynamic"]["dependencies"]["file"]; }
    SourceLine at(const Document& value) const { return {file_, value.line}; }
    IndexUse index_use(Role role, const Document& url) const {
        return {role, without_logins(url.text), {at(url), url.text}};
    }

    void add_list(const Document& list, Install& install) {
        for (const Document& item : list.items) {
            if (item.kind == Document::Kind::Text) {
                add_requirement(reading_, {at(item), item.text}, Notation::Pyproject, folder_, install);
            }
        }
    }

    void add_groups(Names groups, Install& install) {
        for (std::size_t index = 0; index < groups.size(); ++index) {
            const Document* list = member_named(root_["dependency-groups"], normal_package_name(groups[index]));
            add_list(list != nullptr ? *list : groups[index] == "dev" ? uv_["dev-dependencies"] : nothing(), install);
            for (const Document& item : (list != nullptr ? *list : nothing()).items) {
                add_once(groups, item["include-group"].text);
            }
        }
    }

    /// A source serves only a package that the project requires itself.
    void take_source(const std::string& name, const Document& source, const Document& indexes, const char* key,
                     Install& install) {
        const auto is_it = [&](const Wanted& one) { return one.dependency.name == name; };
        if (!any_of(install.requirements, is_it) && !any_of(install.overrides, is_it)) {
            return;
        }
        if (source["url"] || source["git"] || source["path"] || source["workspace"]) {
            std::erase_if(install.requirements, is_it);
            const std::string& location = (source["url"] ? source["url"] : source["path"]).text;
            add_requirement(reading_, {at(source), name + " @ " + (location.empty() ? "git+" : location)},
                            Notation::Generated, folder_, install);
        }
        for (const Document* index : indexes.as_list()) {
            if (source[key] && (*index)["name"].text == source[key].text && (*index)["url"]) {
                const IndexUse use = index_use(Role::Extra, (*index)["url"]);
                for (auto* list : {&install.requirements, &install.overrides}) {
                    for (Wanted& wanted : *list) {
                        wanted.index = is_it(wanted) ? use.url : wanted.index;
                    }
                }
                reading_.setup.indexes.push_back(use);
            }
        }
    }

    bool poetry_entry_applies(const Document& entry, const std::string& name, const Names& extras) const {
        const auto lists_it = [&](const std::string& extra) {
            const Document* list = member_named(poetry_["extras"], extra);
            return list != nullptr &&
                   any_of(list->texts(), [&](const std::string& one) { return normal_package_name(one) == name; });
        };
        const std::string platform =
            entry["platform"] ? fmt::format("sys_platform == '{}'", entry["platform"].text) : "";
        return (!entry["optional"].is_true() || any_of(extras, lists_it)) && reading_.holds(platform, at(entry)) &&
               reading_.holds(entry["markers"].text, at(entry), extras) &&
               poetry_constraint(entry["python"].text).allows(reading_.setup.python);
    }

    void add_poetry_table(const Document& table, const Names& extras, Install& install) {
        const bool only_adds_detail = &table == &poetry_["dependencies"] && root_["project"]["dependencies"];
        for (const Document& entries : table.items) {
            const std::string name = normal_package_name(entries.key);
            for (const Document* entry : entries.as_list()) {
                if (name == "python" || !poetry_entry_applies(*entry, name, extras)) {
                    continue;
                }
                const Document& version = entry->is_table() ? (*entry)["version"] : *entry;
                if (!only_adds_detail || (version && find_first(install.requirements, [&](const Wanted& one) {
                                                         return one.dependency.name == name;
                                                     }) != nullptr)) {
                    install.requirements.push_back(
                        {{name, poetry_constraint(version.text), join((*entry)["extras"].texts(), ",")},
                         {at(*entry), version.text},
                         Notation::PoetryTable});
                }
                // pip sees no sources in what poetry builds.
                take_source(name, *entry, install.installer == PythonManager::Poetry ? poetry_["source"] : nothing(),
                            "source", install);
            }
        }
    }

    Reading& reading_;
    std::string folder_;
    std::string file_;
    const Document& root_;
    const Document& poetry_;
    const Document& uv_;
    Names extras_;
};

/// Limits `install` to the PyTorch that `wide` resolves to.
void hold_to(Reading& reading, const Install& wide, Install& install) {
    const ProjectSetup before = reading.setup;
    run_install(reading, wide);
    for (const PlannedPackage& planned :
         reading.setup.refusals.empty() ? reading.setup.packages : std::vector<PlannedPackage>()) {
        if (is_of_pytorch(planned.package.name)) {
            const Dependency limit{planned.package.name,
                                   *Constraint::parse_pep440("<=" + planned.package.version.str())};
            install.constraints.push_back({limit, {planned.at}, Notation::Derived});
        }
    }
    reading.setup = before;
}

} // namespace

bool add_project_requirements(Reading& reading, const std::string& folder, const Names& extras, Install& install) {
    constexpr int deepest = 8;
    Pyproject project(reading, folder);
    if (!project.states_requirements() || has(reading.open_projects, project.file()) ||
        reading.open_projects.size() == deepest) {
        return has(reading.open_projects, project.file());
    }
    if (reading.open_projects.empty()) {
        project.settle_python(false);
    }
    reading.open_projects.push_back(project.file());
    project.add_requirements(extras, {}, install);
    if (install.installer == PythonManager::Uv) {
        project.add_uv_settings(extras, {}, install);
    }
    reading.open_projects.pop_back();
    return true;
}

void pip_install_project(Reading& reading, const std::string& folder, const Sync& sync) {
    const Pyproject project(reading, folder);
    Install install = new_install(reading, PythonManager::Pip);
    if (!reading.options.extra_index.empty()) {
        install.indexes.push_back({Role::Extra, reading.options.extra_index});
    }
    if (!add_project_requirements(reading, folder,
                                  project.states_requirements() ? project.chosen_extras(sync) : Names(), install)) {
        reading.leave_open(OpenPoint::Kind::Source, "its setup.py", {project.file()});
    }
    run_install(reading, install);
}

void uv_sync(Reading& reading, const std::string& folder, const Sync& sync) {
    Pyproject project(reading, folder);
    const std::string lock = reading.locate(path_below(folder, "uv.lock"));
    project.settle_python(true);
    const Sync whole{project.file().empty() ? sync.extras : project.chosen_extras(sync), project.default_groups(sync),
                     false, false, sync.is_frozen};
    reading.empty_environment();
    project.leave_uv_settings_open();
    Install install = project.as_uv_reads_it(whole);
    if (!project.states_requirements() && lock.empty()) {
        reading.leave_open(OpenPoint::Kind::Source, path_below(folder, "pyproject.toml"), {reading.setup.file});
    }
    // What the other extras ask for is not installed, but limits what is.
    const ProjectSetup before = reading.setup;
    const std::vector<Wanted> of_all_extras = project.as_uv_reads_it({project.extras()}).requirements;
    const Install wide = project.as_uv_reads_it(project.all_that_is_locked(whole));
    reading.setup = before;
    if (wide.requirements.size() > install.requirements.size() && (lock.empty() || !sync.is_frozen)) {
        hold_to(reading, wide, install);
    }
    follow_lock(reading, lock, uv_lock, whole, install);
    // A change must be made wherever the same requirement stands.
    for (const Wanted& other : of_all_extras) {
        const auto is_same = [&](const Wanted& one) { return one.written.text == other.written.text; };
        if (!any_of(install.requirements, [&](const Wanted& one) { return one.written.at == other.written.at; }) &&
            (any_of(install.requirements, is_same) || any_of(wide.requirements, is_same))) {
            reading.setup.mentions.push_back(other);
        }
    }
}

void poetry_install(Reading& reading, const std::string& folder, const Sync& sync) {
    Pyproject project(reading, folder);
    project.settle_python(false);
    Sync whole = sync;
    whole.extras = project.file().empty() ? sync.extras : project.chosen_extras(sync);
    Install install{.installer = PythonManager::Poetry, .compares_indexes = true};
    project.add_requirements(whole.extras, {}, install);
    project.add_poetry_settings(whole, install);
    follow_lock(reading, reading.locate(path_below(folder, "poetry.lock")), poetry_lock, whole, install);
}

} // namespace cudacheck::project
