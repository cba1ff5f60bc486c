#include "cudacheck/tables/frameworks.hpp"

#include "cudacheck/core/text.hpp"
#include "cudacheck/tables/tables.hpp"
#include "tables/fields/fields.hpp"

#include <fmt/core.h>

#include <array>
#include <deque>
#include <map>
#include <tuple>
#include <utility>

namespace cudacheck {
namespace {

using namespace table_fields;

/// A build's fields: those of its row, else of its release's row, else the file's defaults.
struct Layers {
    JsonField row;
    JsonField release;
    JsonField defaults;
    /// The lists that have been parsed: many builds share their release's.
    std::map<const Json*, std::vector<Dependency>>& lists;

    JsonField operator[](std::string_view key) const {
        for (const JsonField* layer : {&row, &release, &defaults}) {
            if (JsonField field = (*layer)[key]; field.present()) {
                return field;
            }
        }
        return row[key];
    }
};

bool made_of(std::string_view text, std::string_view punctuation) {
    return !text.empty() && is_alphanumeric(text.front()) &&
           std::ranges::all_of(text, [&](char c) { return is_alphanumeric(c) || punctuation.find(c) != text.npos; });
}

std::string parse_name(const JsonField& field) {
    if (!made_of(field.string(), "-")) {
        field.fail("expected letters, digits and hyphens");
    }
    return field.string();
}

std::string parse_index(const JsonField& field) {
    constexpr std::string_view scheme = "https://";
    std::string url = field.text();
    if (field.present() && !(url.starts_with(scheme) && made_of(url.substr(scheme.size()), "-._/"))) {
        field.fail("expected a plain https address");
    }
    return url;
}

Dependency parse_dependency(const JsonField& field) {
    auto dependency = Dependency::parse(field.string());
    const auto series = dependency ? Constraint::parse(dependency->constraint.str()) : std::nullopt;
    if (!series || contains(field.string(), ";")) {
        field.fail("expected a requirement such as jax[cuda12] or torchvision==0.26.0");
    }
    dependency->local = before(after(dependency->constraint.str(), "+").value_or(""), ",");
    dependency->constraint = *series;
    return std::move(*dependency);
}

std::vector<Dependency> dependencies(const Layers& fields, std::string_view key) {
    const JsonField field = fields[key];
    if (!field.present()) {
        return {};
    }
    const auto [place, is_new] = fields.lists.try_emplace(&field.json());
    return is_new ? place->second = field.list(parse_dependency) : place->second;
}

void read_platform(FrameworkBuild& build, const JsonField& field) {
    const auto platform = WheelPlatform::parse(field.string());
    if (!platform) {
        field.fail("expected a platform such as linux-x86_64");
    }
    build.os = platform->os;
    build.arch = platform->arch;
}

void read_gpu_needs(FrameworkBuild& build, const Layers& fields) {
    build.cuda = fields["cuda"].version();
    if (const JsonField libraries = fields["libraries"]; libraries.present()) {
        build.libraries = libraries.named<FrameworkBuild::Libraries>();
    }
    build.cuda_accepted = constraint(fields["cuda_accepted"]);
    build.cudnn = version(fields["cudnn"]);
    build.cudnn_accepted = constraint(fields["cudnn_accepted"]);
    if (const JsonField sass = fields["sass"]; sass.present()) {
        build.code = GpuCode{targets(sass), targets(fields["ptx"])};
    }
    build.min_capability = fields["min_capability"].optional(table_fields::capability);
    build.compiles_at_run_time = fields["compiles_at_run_time"].flag();
    build.plans_ptx = fields["plans_ptx"].flag();
}

void read_python_needs(FrameworkBuild& build, const Layers& fields) {
    build.python = constraint(fields["python"]);
    build.glibc_min = version(fields["glibc_min"]);
    build.numpy = constraint(fields["numpy"]);
    build.torch = constraint(fields["torch"]);
    build.compiled_on_install = fields["compiled_on_install"].flag();
    build.prebuilt_torch = fields["prebuilt_torch"].list(&JsonField::version);
    build.prebuilt_python = constraint(fields["prebuilt_python"]);
    build.needs_nvcc = fields["needs_nvcc"].flag();
}

void read_packaging(FrameworkBuild& build, const Layers& fields) {
    build.package = parse_dependency(fields["package"]);
    if (build.package.constraint.empty()) {
        build.package.constraint = Constraint::exactly(build.version);
    }
    if (fields["local_version"].flag()) {
        build.package.local = build.build;
    }
    build.companions = dependencies(fields, "companions");
    build.pins = dependencies(fields, "pins");
    build.also_install = dependencies(fields, "also_install");
    build.index = parse_index(fields["index"]);
    build.index_is_partial = fields["index_is_partial"].flag();
    build.is_default = fields["default"].flag();
    build.unplannable = fields["unplannable"].flag();
    build.caveat = printable(fields["caveat"].text());
    build.caveat_package = fields["caveat_package"].text();
}

FrameworkBuild parse_build(const Framework& framework, const Version& release, const Layers& fields) {
    FrameworkBuild build;
    build.framework = framework;
    build.version = release;
    build.build = parse_name(fields["build"]);
    read_gpu_needs(build, fields);
    read_python_needs(build, fields);
    read_packaging(build, fields);
    build.weak = fields["weak"].flag();
    return build;
}

/// Sorts by pointer, since a build is costly to move.
std::vector<FrameworkBuild> in_order(std::deque<FrameworkBuild> builds, const JsonField& rows) {
    const auto key = [](const FrameworkBuild* build) {
        return std::tie(build->version, build->cuda, build->build, build->os, build->arch);
    };
    std::vector<FrameworkBuild*> order;
    order.reserve(builds.size());
    for (FrameworkBuild& build : builds) {
        order.push_back(&build);
    }
    std::ranges::sort(order, {}, key);
    if (const auto twin = std::ranges::adjacent_find(order, {}, key); twin != order.end()) {
        rows.fail("the build " + (*twin)->build + " of " + (*twin)->version.str() + " is listed twice");
    }
    std::vector<FrameworkBuild> sorted;
    sorted.reserve(order.size());
    for (FrameworkBuild* build : order) {
        sorted.push_back(std::move(*build));
    }
    return sorted;
}

/// The builds of the list `key`.
std::vector<FrameworkBuild> parse_builds(const Framework& framework, const JsonField& root, std::string_view key) {
    std::map<Version, JsonField> releases;
    for (const JsonField& row : root["releases"].items()) {
        if (!releases.emplace(row["version"].version(), row).second) {
            row["version"].fail("it is listed twice");
        }
    }
    const JsonField defaults = root["defaults"];
    std::map<const Json*, std::vector<Dependency>> lists;
    std::deque<FrameworkBuild> builds;
    for (const JsonField& row : root[key].items()) {
        if (row["versions"].items().empty() || row["platforms"].items().empty()) {
            row.fail("expected versions and platforms");
        }
        for (const Version& release : row["versions"].list(&JsonField::version)) {
            const auto shared = releases.find(release);
            const Layers fields{row, shared == releases.end() ? defaults : shared->second, defaults, lists};
            const FrameworkBuild build = parse_build(framework, release, fields);
            for (const JsonField& platform : row["platforms"].items()) {
                read_platform(builds.emplace_back(build), platform);
            }
        }
    }
    return in_order(std::move(builds), root[key]);
}

FrameworkTable parse_table(const Framework& framework, const JsonField& root) {
    FrameworkTable table{parse_builds(framework, root, "builds"), parse_builds(framework, root, "conda_builds")};
    if (table.builds.empty()) {
        root.fail("expected builds");
    }
    for (FrameworkBuild& build : table.conda_builds) {
        build.from_conda = true;
    }
    return table;
}

} // namespace

std::optional<WheelPlatform> WheelPlatform::parse(std::string_view name) {
    const auto os = from_name<OsFamily>(before(name, "-"));
    const auto arch = from_name<CpuArch>(after(name, "-").value_or(""));
    return os && arch ? std::optional(WheelPlatform{*os, *arch}) : std::nullopt;
}

std::string WheelPlatform::str() const { return fmt::format("{}-{}", name_of(os), name_of(arch)); }

const FrameworkBuild* FrameworkTable::find(const Version& version, std::string_view build, OsFamily os,
                                           CpuArch arch) const {
    const FrameworkBuild* by_leading_parts = nullptr;
    for (const FrameworkBuild& row : builds) {
        if (row.os != os || row.arch != arch || (build.empty() ? !row.is_default : row.build != build)) {
            continue;
        }
        if (row.version == version) {
            return &row;
        }
        if (version.starts_with(row.version)) {
            by_leading_parts = &row;
        }
    }
    return by_leading_parts;
}

const FrameworkTable& framework_table(const Tables& tables, const Framework& framework) {
    static const FrameworkTable none;
    const auto parse = [&](const JsonField& root) { return parse_table(framework, root); };
    return framework.is_known() ? tables.get<FrameworkTable>(framework.name() + ".json", parse) : none;
}

} // namespace cudacheck
