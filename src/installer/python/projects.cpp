#include "installer/python/projects.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "installer/python/conda_packages.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using action::ProjectPackages;
using Verb = ProjectPackages::Verb;
using Section = ProjectRequirement::Section;

std::string toml_string(const std::string& text) {
    return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

/// The actions for one change in one project.
class ProjectChange {
public:
    ProjectChange(const PackageChange& change, const InstallSite& site)
        : change_(change), site_(site), python_(*site.machine.python), manifest_(*python_.manifest) {}

    Step step() const {
        if (std::optional<Step> edit = edit_for_a_person()) {
            return *edit;
        }
        const PythonManager tool = python_.manager;
        Step step(change_.step_id(), title(),
                  tool == PythonManager::Uv       ? uv_actions()
                  : tool == PythonManager::Poetry ? poetry_actions()
                                                  : pixi_actions());
        Action& last = step.actions.back();
        auto& result = std::get<ProjectPackages>(last.operation);
        result.modules = change_.modules;
        result.removes = change_.remove;
        result.meets = change_.wanted();
        last = last.needing(Consent::Removal, !change_.remove.empty() && !change_.from_conda);
        last = change_.framework ? last.providing(*change_.framework) : last;
        return step;
    }

private:
    std::string title() const {
        return fmt::format("{} {} in the {} project", only_reinstalls() ? "Reinstall" : "Use", change_.title,
                           name_of(python_.manager));
    }

    /// The same releases again, so the project's files stay as they are.
    bool only_reinstalls() const {
        return !change_.framework && all_of(change_.install, [&](const Dependency& wanted) {
            const Package* present = site_.machine.package(wanted.name);
            return present != nullptr && wanted.constraint.allows(present->version) &&
                   (wanted.local.empty() || wanted.local == present->build);
        });
    }

    /// Other distributions of the framework, which must not come back: `onnxruntime` beside `onnxruntime-gpu`.
    Words displaced() const {
        Words names = change_.remove;
        std::erase_if(names, [&](const std::string& name) {
            return find_named(change_.install, name) != nullptr ||
                   (catalog_of(site_.tables).provided_by(name) == nullptr && manifest_.find(name) == nullptr) ||
                   site_.machine.package(name) == nullptr;
        });
        return names;
    }

    /// Those of them that another package requires.
    Words displaced_and_required() const {
        Words names = displaced();
        std::erase_if(names, [&](const std::string& name) { return site_.machine.dependents_of(name).empty(); });
        return names;
    }

    Step by_hand(const std::string& title, const std::string& note) const {
        return by_hand_step(change_.step_id(), title, note, false);
    }

    std::optional<Step> edit_for_a_person() const {
        const PythonManager tool = python_.manager;
        if (manifest_.broken_line > 0) {
            return by_hand(
                fmt::format("Mend line {} of {}, which is not valid TOML", manifest_.broken_line, manifest_.path),
                fmt::format("{} cannot change the project until then. Then run cudacheck again.", name_of(tool)));
        }
        for (const Dependency& wanted : change_.wanted()) {
            const bool conda_chooses =
                change_.from_conda && change_.framework && wanted.name != change_.install.front().name;
            if (const ProjectRequirement* pin = conda_chooses ? nullptr : manifest_.obstacle_to(wanted)) {
                return by_hand(
                    fmt::format("Change line {} of {} so that it allows {}", pin->line, manifest_.path, wanted.str()),
                    fmt::format("It asks for {}, which rules {} out. Then run cudacheck again.",
                                pin->is_cpu_only ? "the CPU build" : pin->dependency.str(), change_.title));
            }
        }
        if (std::optional<Step> edit = only_reinstalls() || change_.from_conda ? std::nullopt : conditional_by_hand()) {
            return edit;
        }
        const bool can_override = tool == PythonManager::Uv && !manifest_.has_overrides &&
                                  !(manifest_.has_uv_table && site_.machine.system.is_windows());
        if (const Words names = displaced_and_required(); !names.empty() && !can_override) {
            return override_by_hand(names.front());
        }
        if (tool == PythonManager::Pixi && manifest_.environment != "default") {
            return by_hand(
                fmt::format("Add {} to a feature of pixi's environment {}", change_.title, manifest_.environment),
                "Other environments may share its features, so only you can tell which one.");
        }
        if (tool == PythonManager::Pixi && !change_.from_conda && !change_.index.empty() && !only_reinstalls()) {
            Words entries;
            for (const Dependency& one : change_.install) {
                entries.push_back(fmt::format("{} = {{ version = {}, index = {} }}", one.name,
                                              toml_string(one.constraint.pep440_str()), toml_string(change_.index)));
            }
            return by_hand(
                fmt::format("In {}, put this under pypi-dependencies and run `pixi install`", manifest_.path),
                join(entries, "\n"));
        }
        return std::nullopt;
    }

    /// The tools would replace such an entry by one for all platforms and extras.
    std::optional<Step> conditional_by_hand() const {
        const std::vector<Dependency> wanted = change_.wanted();
        const ProjectRequirement* entry = find_first(manifest_.requirements, [&](const ProjectRequirement& one) {
            return one.conditional_line > 0 && find_named(wanted, one.dependency.name) != nullptr;
        });
        if (entry == nullptr) {
            return std::nullopt;
        }
        return by_hand(
            fmt::format("Change line {} of {} so that this machine gets {}", entry->conditional_line, manifest_.path,
                        change_.title),
            fmt::format("It differs by platform or extra, and cudacheck leaves the other entries to you. This "
                        "machine needs {}{}. Then sync the project, with the extra that has it if there is one.",
                        join_prose(requirement_words(wanted)), change_.index.empty() ? "" : " from " + change_.index));
    }

    Step override_by_hand(const std::string& name) const {
        const std::string why = fmt::format("{} requires it, so each sync brings it back over {}.",
                                            join_prose(site_.machine.dependents_of(name)), change_.title);
        if (python_.manager == PythonManager::Uv) {
            return by_hand(
                fmt::format("In {}, add {} to override-dependencies under [tool.uv]", manifest_.path, never(name)),
                why + " Then run cudacheck again.");
        }
        return by_hand(
            fmt::format("Keep {} out of the project", name),
            why + " Use a release of that package for the GPU, or an environment of uv's, which can override it.");
    }

    /// A requirement that holds on no system.
    static std::string never(const std::string& name) { return toml_string(name + "; sys_platform == 'never'"); }

    ProjectPackages command(Verb verb, const Words& arguments) const {
        ProjectPackages made{python_.manager, verb, manifest_.path, python_.executable, arguments};
        const bool is_elsewhere = !same_path(python_.prefix, join_path(python_.project, ".venv"));
        if (is_elsewhere && python_.manager != PythonManager::Pixi) {
            const bool is_uv = python_.manager == PythonManager::Uv;
            made.variables = {{is_uv ? "UV_PROJECT_ENVIRONMENT" : "VIRTUAL_ENV", python_.prefix}};
        }
        made.indexes = {change_.index, site_.options.index_url};
        return made;
    }

    /// uv's and poetry's option for the list that names the package.
    Words section_options(const std::string& name) const {
        const ProjectRequirement* listed = manifest_.find(name);
        if (listed == nullptr || listed->section == Section::Main) {
            return {};
        }
        return {listed->section == Section::Extra ? "--optional" : "--group", listed->group};
    }

    Action listing(Verb verb, const std::string& name, const std::string& requirement, const Words& options) const {
        Words arguments{requirement};
        append(arguments, section_options(name));
        append(arguments, options);
        return command(verb, arguments);
    }

    Action override_action(const Words& names) const {
        Words entries;
        for (const std::string& name : names) {
            entries.push_back(never(name));
        }
        const std::string line = fmt::format("override-dependencies = [{}]", join(entries, ", "));
        if (!manifest_.has_uv_table) {
            return action::WriteFile{
                manifest_.path, {"", "[tool.uv]", line}, action::WriteFile::Mode::AppendOnce, line};
        }
        return Action(action::EditFile{manifest_.path, R"(/^\[tool\.uv\]/a )" + line})
            .unless({Skip::When::Succeeds, {"grep", "-qF", line, manifest_.path}});
    }

    /// The lines of the manifest for one package. The versions that the user allowed stay as they are.
    Actions uv_listing(Dependency package, bool uses_index) const {
        const ProjectRequirement* listed = manifest_.find(package.name);
        const bool swaps_extras = listed != nullptr && !listed->dependency.extras.empty() && !package.extras.empty() &&
                                  listed->dependency.extras != package.extras;
        if (listed != nullptr && !uses_index &&
            (package.extras.empty() || package.extras == listed->dependency.extras)) {
            return {};
        }
        const auto& clauses = package.constraint.clauses();
        const bool is_exact = clauses.size() == 1 && clauses.front().comparison == Constraint::Operator::Equal;
        package.local.clear();
        package.constraint = swaps_extras        ? listed->dependency.constraint
                             : listed != nullptr ? Constraint()
                             : is_exact          ? Constraint::at_least(clauses.front().version)
                                                 : package.constraint;
        Actions actions;
        if (swaps_extras) {
            actions.push_back(listing(Verb::Remove, package.name, package.name, {"--frozen"}));
        }
        // uv ties a package to an index only if that is the one index that it is given, by options and variables alike.
        Words options{"--frozen", "--default-index="};
        append(options, uses_index ? Words{"--index", change_.label + "=" + change_.index} : Words());
        actions.push_back(listing(Verb::Add, package.name, package.str(), options));
        return actions;
    }

    Actions uv_manifest_actions() const {
        Actions actions;
        if (const Words names = displaced_and_required(); !names.empty()) {
            actions.push_back(override_action(names));
        }
        for (const std::string& name : displaced()) {
            if (manifest_.find(name) != nullptr) {
                actions.push_back(listing(Verb::Remove, name, name, {"--frozen"}));
            }
        }
        if (only_reinstalls()) {
            return actions;
        }
        if (!change_.index.empty()) {
            // Being explicit, the index serves only the packages that name it.
            const std::string name = "name = " + toml_string(change_.label);
            actions.emplace_back(action::WriteFile{
                manifest_.path,
                {"", "[[tool.uv.index]]", name, "url = " + toml_string(change_.index), "explicit = true"},
                action::WriteFile::Mode::AppendOnce,
                name});
        }
        for (const Dependency& package : change_.wanted()) {
            append(actions, uv_listing(package, !change_.index.empty() && find_named(change_.install, package.name)));
        }
        return actions;
    }

    /// The new packages from which removing these may take files.
    Words sharing_files_with(const Words& obsolete) const {
        Words names;
        for (const std::string& name : obsolete) {
            const auto wheel = NvidiaWheel::parse(name);
            if (wheel && wheel->cuda_major && change_.framework && change_.framework->cuda) {
                add_once(names, fmt::format("nvidia-{}-cu{}", wheel->part, change_.framework->cuda->major()));
                continue;
            }
            for (const Dependency& package : change_.install) {
                add_once(names, package.name);
            }
        }
        return names;
    }

    Actions uv_actions() const {
        Actions actions = uv_manifest_actions();
        Words sync{"--inexact"};
        if (!site_.options.index_url.empty()) {
            append(sync, {"--default-index", site_.options.index_url});
        }
        for (const Dependency& package : change_.install) {
            if (const Words section = section_options(package.name); !section.empty() && !has(sync, section.back())) {
                append(sync, {section.front() == "--group" ? "--group" : "--extra", section.back()});
            }
        }
        // The lock file keeps the release from then on.
        Words first = sync;
        for (Dependency package : only_reinstalls() ? std::vector<Dependency>() : change_.wanted()) {
            package.extras.clear();
            append(first, {"--upgrade-package", package.str()});
        }
        Words obsolete;
        for (const std::string& name : change_.remove) {
            if (find_named(change_.install, name) != nullptr) {
                append(first, {"--reinstall-package", name});
            } else {
                obsolete.push_back(name);
            }
        }
        actions.emplace_back(command(Verb::Sync, first));
        if (!obsolete.empty()) {
            // The old packages share files with the new ones, which are therefore put back from uv's cache.
            const action::PythonPackages removal{.verb = action::PythonPackages::Verb::Uninstall,
                                                 .python = python_.executable,
                                                 .uses_uv = true,
                                                 .requirements = obsolete};
            for (const std::string& name : sharing_files_with(obsolete)) {
                append(sync, {"--reinstall-package", name});
            }
            append(actions, {Action(removal).chained(), Action(command(Verb::Sync, sync)).chained()});
        }
        return actions;
    }

    /// poetry takes the newest release that a project allows, so the chosen one becomes the upper bound.
    std::string poetry_requirement(Dependency package) const {
        const ProjectRequirement* listed = manifest_.find(package.name);
        const Constraint own = listed != nullptr ? listed->dependency.constraint : Constraint();
        const auto& clauses = package.constraint.clauses();
        if (clauses.size() == 1 && clauses.front().comparison == Constraint::Operator::Equal && !own.empty()) {
            package.constraint = Constraint(Constraint::Operator::AtMost, clauses.front().version);
        }
        package.constraint = own.with(package.constraint);
        package.local.clear();
        return package.str();
    }

    Actions poetry_actions() const {
        Actions actions;
        for (const std::string& name : displaced()) {
            if (manifest_.find(name) != nullptr) {
                actions.push_back(listing(Verb::Remove, name, name, {}));
            }
        }
        if (only_reinstalls()) {
            actions.emplace_back(action::PythonPackages{.verb = action::PythonPackages::Verb::Uninstall,
                                                        .python = python_.executable,
                                                        .requirements = change_.remove});
            actions.emplace_back(command(Verb::Sync, {"--no-root"}));
            return actions;
        }
        Words arguments;
        for (const Dependency& bound : change_.bounds) {
            actions.push_back(listing(Verb::Add, bound.name, poetry_requirement(bound), {}));
        }
        // A framework and its companions resolve only together.
        for (const Dependency& package : change_.install) {
            arguments.push_back(poetry_requirement(package));
        }
        append(arguments, section_options(change_.install.front().name));
        if (!change_.index.empty()) {
            actions.emplace_back(command(Verb::AddSource, {"--priority=explicit", change_.label, change_.index}));
            append(arguments, {"--source", change_.label});
        }
        actions.emplace_back(command(Verb::Add, arguments));
        return actions;
    }

    Actions pixi_actions() const {
        if (only_reinstalls()) {
            Words names;
            for (const Dependency& package : change_.install) {
                names.push_back(package.name);
            }
            return {command(Verb::Reinstall, names)};
        }
        // For one platform, the project's own lines stay, and so do its platforms without CUDA.
        const System& system = site_.machine.system;
        Words arguments = change_.from_conda ? conda_specs(change_, site_.tables) : requirement_words(change_.wanted());
        append(arguments, change_.from_conda ? Words() : Words{"--pypi"});
        append(arguments, {"--platform", system.is_windows()                   ? "win-64"
                                         : arch_of(system) == CpuArch::Aarch64 ? "linux-aarch64"
                                                                               : "linux-64"});
        Actions actions;
        if (change_.from_conda && change_.framework && change_.framework->cuda) {
            actions.emplace_back(command(Verb::RequireCuda, {change_.framework->cuda->prefix(1).str()}));
        }
        for (const std::string& name : change_.from_conda ? Words() : displaced()) {
            if (manifest_.find(name) != nullptr) {
                actions.emplace_back(
                    command(Verb::Remove, is_condas(site_.machine, name) ? Words{name} : Words{name, "--pypi"}));
            }
        }
        ProjectPackages add = command(Verb::Add, arguments);
        add.variables = change_.from_conda ? conda_variables(change_, site_.machine) : std::vector<Variable>();
        actions.emplace_back(add);
        return actions;
    }

    const PackageChange& change_;
    const InstallSite& site_;
    const PythonEnvironment& python_;
    const Manifest& manifest_;
};

} // namespace

bool is_project_of(PythonManager installer, const Machine& machine) {
    return machine.manifest() != nullptr && machine.python->manager == installer;
}

Step project_step(const PackageChange& change, const InstallSite& site) { return ProjectChange(change, site).step(); }

} // namespace cudacheck
