#include "detector/python/owners/manifest.hpp"

#include "cudacheck/core/document.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

namespace cudacheck {
namespace {

using Section = ProjectRequirement::Section;

/// Of uv's sources and poetry's requirements, either of which may be a list of alternatives.
bool is_conditional(const Document& entry) {
    return entry.kind == Document::Kind::List ||
           any_of(spelled("marker", "markers", "extra", "group", "platform", "python"),
                  [&](std::string_view key) { return static_cast<bool>(entry[key]); });
}

/// Poetry's "^2.5" and "~2.5" as PEP 440 has them. Other text stays as it is.
std::string without_caret(std::string_view clause) {
    const auto version = starts_with_any(clause, {"^", "~"}) ? Version::parse(clause.substr(1)) : std::nullopt;
    if (!version) {
        return std::string(clause);
    }
    const bool holds_minor = version->size() > 1 && (clause.front() == '~' || version->major() == 0);
    const Version limit = holds_minor ? Version{version->major(), version->minor() + 1} : Version{version->major() + 1};
    return ">=" + version->str() + ",<" + limit.str();
}

class ManifestReader {
public:
    ManifestReader(const FrameworkCatalog& catalog, Manifest& manifest) : catalog_(catalog), manifest_(manifest) {}

    void read_standard(const Document& root) {
        add_list(root["project"]["dependencies"], {});
        for (const Document& list : root["project"]["optional-dependencies"].items) {
            add_list(list, {.section = Section::Extra, .group = list.key});
        }
        for (const Document& list : root["dependency-groups"].items) {
            add_list(list, {.section = Section::Group, .group = list.key});
        }
    }

    void read_uv(const Document& uv, std::string_view text) {
        manifest_.has_uv_table =
            any_of(lines(text), [](std::string_view line) { return line.starts_with("[tool.uv]"); });
        manifest_.has_overrides = static_cast<bool>(uv["override-dependencies"]);
        for (const Document& source : uv["sources"].items) {
            mark_source(source.key, source);
        }
    }

    void read_poetry(const Document& poetry) {
        add_table(poetry["dependencies"], {});
        for (const Document& group : poetry["group"].items) {
            add_table(group["dependencies"], {.section = Section::Group, .group = group.key});
        }
    }

    /// Of the default feature, which is all that fixes change.
    void read_pixi(const Document& pixi) {
        add_table(pixi["dependencies"], {});
        add_table(pixi["pypi-dependencies"], {});
    }

private:
    void add(ProjectRequirement requirement, const Document& node) {
        requirement.line = node.line;
        if (catalog_.bears_on_cuda(requirement.dependency.name)) {
            manifest_.requirements.push_back(std::move(requirement));
        }
    }

    void mark_source(std::string_view name, const Document& source) {
        for (ProjectRequirement& requirement : manifest_.requirements) {
            if (requirement.dependency.name == normal_package_name(name)) {
                requirement.has_source = true;
                requirement.conditional_line = is_conditional(source) ? source.line : requirement.conditional_line;
            }
        }
    }

    /// Of PEP 508's requirements. One under a marker may be for another system, so its versions are not held to.
    void add_list(const Document& list, ProjectRequirement requirement) {
        for (const Document& item : list.items) {
            const std::string& text = item.text;
            if (const auto dependency = Dependency::parse(text)) {
                requirement.dependency = *dependency;
                requirement.dependency.constraint = contains(text, ";") ? Constraint() : dependency->constraint;
                requirement.conditional_line = contains(text, ";") ? item.line : 0;
                add(requirement, item);
            }
        }
    }

    /// Of `name = "version"` and `name = { version = ..., ... }`.
    void add_table(const Document& table, ProjectRequirement requirement) {
        for (const Document& value : table.items) {
            const std::string name = normal_package_name(value.key);
            const std::string pips_name = catalog_.name_for_pip(before(name, "-cpu"));
            const bool is_cpu_metapackage = name.ends_with("-cpu") && catalog_.provided_by(name) == nullptr;
            requirement.dependency = {is_cpu_metapackage ? pips_name : catalog_.name_for_pip(name),
                                      poetry_constraint((value.is_table() ? value["version"] : value).text)};
            requirement.is_cpu_only = is_cpu_metapackage || contains(value["build"].text, "cpu");
            requirement.conditional_line = is_conditional(value) ? value.line : 0;
            add(requirement, value);
            if (value["source"] || value["index"]) {
                mark_source(name, value);
            }
        }
    }

    const FrameworkCatalog& catalog_;
    Manifest& manifest_;
};

} // namespace

Constraint poetry_constraint(std::string_view text) {
    Constraint all;
    for (const std::string_view part : split(text, ',')) {
        const std::string clause = without_caret(trim(part));
        const bool is_bare = !clause.empty() && is_digit(clause.front());
        all = all.with(Constraint::parse_pep440(is_bare ? "==" + clause : clause).value_or(Constraint()));
    }
    return contains(text, "|") ? Constraint() : all;
}

void read_manifest(std::string_view text, PythonManager tool, const FrameworkCatalog& catalog, Manifest& manifest) {
    const Result<Document> parsed = parse_toml(text);
    if (!parsed) {
        manifest.broken_line = static_cast<int>(parse_integer(before(parsed.error().message, ":")).value_or(1));
        return;
    }
    const Document& root = *parsed;
    ManifestReader reader(catalog, manifest);
    reader.read_standard(root);
    if (tool == PythonManager::Uv) {
        reader.read_uv(root["tool"]["uv"], text);
    } else if (tool == PythonManager::Poetry) {
        reader.read_poetry(root["tool"]["poetry"]);
    } else {
        reader.read_pixi(file_name(manifest.path) == "pixi.toml" ? root : root["tool"]["pixi"]);
    }
}

} // namespace cudacheck
