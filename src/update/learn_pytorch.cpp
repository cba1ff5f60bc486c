#include "update/sources.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/toolkits.hpp"

#include <fmt/core.h>

#include <tuple>

// A wheel's name gives its release, build, Python, platform and glibc. Its architectures and cuDNN stay unknown.
namespace cudacheck::update {
namespace {

constexpr std::string_view table_file = "pytorch.json";

struct Build {
    Version version;
    /// "cu126"
    std::string name;
    std::string platform;

    bool operator<(const Build& other) const {
        return std::tie(version, name, platform) < std::tie(other.version, other.name, other.platform);
    }
};

struct Wheels {
    std::vector<Version> pythons;
    std::optional<Version> glibc;
    std::string url;
};

/// As the tables name it. Empty for one that they do not cover.
std::string platform_of(std::string_view tag) {
    if (tag == "win_amd64") {
        return "windows-x86_64";
    }
    for (const std::string_view arch : {"x86_64", "aarch64"}) {
        if ((tag.starts_with("linux_") || tag.starts_with("manylinux")) && tag.ends_with(arch)) {
            return fmt::format("linux-{}", arch);
        }
    }
    return "";
}

/// `name` is what follows "torch-": "2.11.0+cu126-cp312-cp312-manylinux_2_28_x86_64".
void read_wheel(std::map<Build, Wheels>& found, std::string_view name, const std::string& url) {
    const std::vector<std::string_view> parts = split(name, '-');
    // A free-threaded Python has an ABI tag of its own.
    if (parts.size() != 4 || !parts[1].starts_with("cp3") || parts[2] != parts[1]) {
        return;
    }
    const auto version = plain_version(before(parts[0], "+"));
    const auto python = plain_version(fmt::format("3.{}", parts[1].substr(3)));
    const std::string platform = platform_of(parts[3]);
    if (!version || !python || platform.empty()) {
        return;
    }
    Wheels& wheels = found[{*version, std::string(after(parts[0], "+").value_or("")), platform}];
    add_once(wheels.pythons, *python);
    wheels.url = url;
    if (const auto minor = after(parts[3], "manylinux_2_")) {
        wheels.glibc = plain_version(fmt::format("2.{}", before(*minor, "_")));
    }
}

void read_index(std::map<Build, Wheels>& found, std::string_view page, const std::string& url) {
    constexpr std::size_t longest_name = 120;
    if (!contains(page, "torch")) {
        throw InputError("it is no index of torch; it may be a login page");
    }
    for (auto rest = after(page, "torch-"); rest; rest = after(*rest, "torch-")) {
        if (const std::string_view start = rest->substr(0, longest_name); contains(start, ".whl")) {
            read_wheel(found, replace_all(before(start, ".whl"), "%2B", "+"), url);
        }
    }
}

/// Names such as "cu126", for each CUDA from the oldest that a recent release was built with.
std::map<std::string, Version> current_builds(Draft& draft) {
    constexpr int recent_releases = 4;
    const JsonArray& rows = draft.table(table_file).rows("builds");
    Version newest;
    for (const Json& row : rows) {
        newest = std::max(newest, version_in(row, "versions"));
    }
    const Version recent{newest.major(), std::max(0, newest.minor() - recent_releases)};
    std::map<std::string, Version> builds;
    for (const Json& series : draft.table(ToolkitTable::file).rows("series")) {
        const Version cuda = version_in(series, "cuda");
        if (any_of(rows, [&](const Json& row) {
                return version_in(row, "versions") >= recent && version_in(row, "cuda") <= cuda;
            })) {
            builds.emplace(fmt::format("cu{}{}", cuda.major(), cuda.minor()), cuda);
        }
    }
    return builds;
}

bool is_listed(DraftTable& table, const Build& build) {
    return any_of(table.rows("builds"), [&](const Json& json) {
        const JsonField row(json);
        return row["build"].text() == build.name && has(row["platforms"].strings(), build.platform) &&
               has(row["versions"].list(&JsonField::version), build.version);
    });
}

std::string python_range(const std::vector<Version>& pythons) {
    const auto [oldest, newest] = std::minmax_element(pythons.begin(), pythons.end());
    std::string range = fmt::format(">={},<={}", oldest->str(), newest->str());
    for (int minor = oldest->minor(); minor < newest->minor(); ++minor) {
        range += has(pythons, Version{3, minor}) ? "" : fmt::format(",!=3.{}", minor);
    }
    return range;
}

void add_build(Draft& draft, const Build& build, const Wheels& wheels, const Version& cuda) {
    DraftTable& table = draft.table(table_file);
    if (table.find("releases", "version", build.version) == nullptr) {
        // Each torchvision pins its torch, so the installer finds the one that goes with it.
        table.add("releases", "version", {{"version", build.version}, {"companions", JsonArray{"torchvision"}}},
                  wheels.url);
    }
    table.add("builds", "versions",
              {{"versions", JsonArray{build.version}},
               {"build", build.name},
               {"platforms", JsonArray{build.platform}},
               {"cuda", cuda},
               {"python", python_range(wheels.pythons)},
               {"glibc_min", wheels.glibc},
               {"index", upstream().pytorch_index + build.name},
               {"local_version", true},
               {"weak", true}},
              wheels.url);
    add_once(draft.changes, fmt::format("PyTorch {}+{}", build.version.str(), build.name));
}

} // namespace

void learn_pytorch(Sources& sources, Draft& draft) {
    const std::map<std::string, Version> builds = current_builds(draft);
    std::vector<std::string> pages{upstream().pytorch_index + "torch/"};
    for (const auto& [name, cuda] : builds) {
        pages.push_back(upstream().pytorch_index + name + "/torch/");
    }
    std::map<Build, Wheels> found;
    bool has_index = false;
    for (const std::string& url : pages) {
        has_index = sources.read_page(url, [&](std::string_view page) { read_index(found, page, url); }) || has_index;
    }
    if (!has_index) {
        draft.unchecked.push_back("PyTorch builds: " + sources.absence_of(pages.front()));
    }
    for (const auto& [build, wheels] : found) {
        if (const auto cuda = builds.find(build.name);
            cuda != builds.end() && !is_listed(draft.table(table_file), build)) {
            add_build(draft, build, wheels, cuda->second);
        }
    }
}

} // namespace cudacheck::update
