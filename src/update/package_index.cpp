#include "update/package_index.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/host/may_run.hpp"
#include "cudacheck/model/dependency.hpp"

#include <fmt/core.h>

namespace cudacheck::update {
namespace {

struct IndexedFile {
    std::string url;
    std::string python;
    bool is_yanked = false;
};

std::vector<IndexedFile> files_in_json(std::string_view text) {
    const Result<Json> document = parse_json(text);
    if (!document) {
        throw InputError("it is cut short or not JSON: " + document.error().message);
    }
    const JsonField files = JsonField(*document)["files"];
    if (!files.present()) {
        files.fail("expected a list");
    }
    return files.list([](const JsonField& file) {
        return IndexedFile{file["url"].string(), file["requires-python"].text(),
                           file["yanked"].present() && file["yanked"].json() != Json(false)};
    });
}

std::string attribute(std::string_view tag, const std::string& name) {
    const std::string_view rest = after(tag, name + "=").value_or("");
    const std::string_view value = rest.empty() ? rest : before(rest.substr(1), rest.substr(0, 1));
    return replace_all(replace_all(replace_all(value, "&gt;", ">"), "&lt;", "<"), "&amp;", "&");
}

std::vector<IndexedFile> files_in_html(std::string_view page) {
    std::vector<IndexedFile> files;
    for (auto rest = after(page, "<a "); rest; rest = after(*rest, "<a ")) {
        const std::string_view link = before(*rest, "</a>");
        files.push_back(
            {attribute(link, "href"), attribute(link, "data-requires-python"), contains(link, "data-yanked")});
    }
    return files;
}

std::string absolute(const std::string& url, const std::string& page_url) {
    return contains(url, "://") ? url : url.starts_with('/') ? origin_of(page_url) + url : page_url + url;
}

/// The oldest glibc that a tag asks for.
std::optional<Version> glibc_of(std::string_view tag) {
    if (const auto minor = after(tag, "manylinux_2_")) {
        return plain_version(fmt::format("2.{}", before(*minor, "_")));
    }
    return tag.starts_with("manylinux2014") ? std::optional(Version{2, 17}) : std::nullopt;
}

std::optional<WheelPlatform> platform_of(std::string_view tag) {
    if (tag == "win_amd64") {
        return WheelPlatform{OsFamily::Windows, CpuArch::X86_64};
    }
    for (const CpuArch arch : {CpuArch::X86_64, CpuArch::Aarch64}) {
        if ((tag.starts_with("linux_") || tag.starts_with("manylinux")) && tag.ends_with(name_of(arch))) {
            return WheelPlatform{OsFamily::Linux, arch};
        }
    }
    return std::nullopt;
}

void add_wheel(IndexedRelease& release, std::string_view python, std::string_view abi, std::string_view platforms,
               const std::string& url) {
    python = split(python, '.').back();
    const auto platform = platform_of(before(platforms, "."));
    // A free-threaded Python has an ABI tag of its own.
    if (!(python.starts_with("cp3") || python.starts_with("py3")) || abi.ends_with('t') ||
        (!platform && platforms != "any")) {
        return;
    }
    const int minor = static_cast<int>(std::clamp<std::int64_t>(parse_integer(python.substr(3)).value_or(0), 0, 99));
    WheelGroup& group = platform ? release.wheels[*platform] : release.pure ? *release.pure : release.pure.emplace();
    if (python.starts_with("py") || abi == "abi3") {
        group.pythons_from = std::min(minor, group.pythons_from.value_or(minor));
    } else {
        add_once(group.pythons, minor);
    }
    std::optional<Version> glibc;
    for (const std::string_view tag : split(platforms, '.')) {
        const auto one = glibc_of(tag);
        glibc = glibc && one ? std::min(glibc, one) : std::max(glibc, one);
    }
    group.glibc = std::max(group.glibc, glibc);
    group.url = url;
}

void add_file(IndexedReleases& releases, const IndexedFile& file, const std::string& page_url) {
    const std::string_view address = before(file.url, "#");
    const std::string name = replace_all(split(before(address, "?"), '/').back(), "%2B", "+");
    const bool is_wheel = name.ends_with(".whl");
    const std::vector<std::string_view> parts = split(before(name, is_wheel ? ".whl" : ".tar.gz"), '-');
    if (file.is_yanked || (is_wheel ? parts.size() < 5 : !name.ends_with(".tar.gz"))) {
        return;
    }
    const std::string_view written = is_wheel ? parts[1] : parts.back();
    const auto version = Version::parse(before(written, "+"));
    if (!version || version->is_prerelease()) {
        return;
    }
    IndexedRelease& release = releases[{*version, std::string(after(written, "+").value_or(""))}];
    if (release.python.empty()) {
        release.python = Constraint::parse_pep440(file.python).value_or(Constraint());
    }
    if (is_wheel) {
        add_wheel(release, parts[parts.size() - 3], parts[parts.size() - 2], parts.back(),
                  absolute(std::string(address), page_url));
    }
}

} // namespace

std::string default_package_index(const Host& host) {
    for (const char* name : {"PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"}) {
        if (std::string url = host.variable(name).value_or(""); !url.empty()) {
            return url;
        }
    }
    // It has its own default, and knows where its settings are.
    constexpr const char* ask_pip = "from pip._internal.commands import create_command\n"
                                    "print(create_command('download').parse_args([])[0].index_url)";
    for (const auto& python :
         {host.which("python3"), host.which("python"), std::optional<std::string>("/usr/bin/python3")}) {
        if (python && may_run(host, *python)) {
            if (const ProcessResult answer = host.run({{*python, "-I", "-c", ask_pip}}); answer.succeeded()) {
                return std::string(trim(answer.out));
            }
        }
    }
    return "";
}

IndexedReleases releases_on(std::string_view page, const std::string& page_url, std::string_view package) {
    const bool is_json = trim(page).starts_with('{');
    if (!is_json && !contains(normal_package_name(page), package)) {
        throw InputError(fmt::format("it is no index of {}; it may be a login page", package));
    }
    IndexedReleases releases;
    for (const IndexedFile& file : is_json ? files_in_json(page) : files_in_html(page)) {
        add_file(releases, file, page_url);
    }
    return releases;
}

std::optional<IndexedReleases> read_releases(Sources& sources, const std::string& page_url, std::string_view package) {
    IndexedReleases releases;
    const auto read = [&](std::string_view page) { releases = releases_on(page, page_url, package); };
    const bool is_there = sources.read_page(page_url, read, "application/vnd.pypi.simple.v1+json, text/html;q=0.5");
    return is_there ? std::optional(releases) : std::nullopt;
}

std::string IndexPages::page_of(const std::string& package) const {
    return fmt::format("{}/{}/", without_final_slashes(index_), package);
}

const IndexedReleases* IndexPages::releases_of(const std::string& package) {
    if (!pages_.contains(package)) {
        pages_[package] = read_releases(sources_, page_of(package), package);
    }
    const auto& page = pages_[package];
    return page ? &*page : nullptr;
}

bool IndexPages::has_release_for(const Dependency& wanted) {
    const IndexedReleases* releases = releases_of(wanted.name);
    return releases != nullptr &&
           any_of(*releases, [&](const auto& one) { return wanted.constraint.allows(one.first.first); });
}

std::string python_range(const WheelGroup& wheels, const Constraint& required) {
    constexpr int oldest = 6;
    constexpr int endless = 99;
    std::vector<int> minors;
    for (int minor = oldest; minor <= endless; ++minor) {
        const bool is_served = has(wheels.pythons, minor) || minor >= wheels.pythons_from.value_or(endless + 1);
        // A bound on the patch release leaves its series in.
        if (is_served && (required.allows({3, minor, 0}) || required.allows({3, minor, endless}))) {
            minors.push_back(minor);
        }
    }
    if (minors.empty()) {
        return "";
    }
    std::string range = fmt::format(">=3.{}", minors.front());
    range += minors.back() == endless ? "" : fmt::format(",<=3.{}", minors.back());
    for (int minor = minors.front(); minor < minors.back(); ++minor) {
        range += has(minors, minor) ? "" : fmt::format(",!=3.{}", minor);
    }
    return range;
}

} // namespace cudacheck::update
