#include "update/sources.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/tables/installers.hpp"
#include "cudacheck/tables/name_pattern.hpp"
#include "cudacheck/tables/toolkits.hpp"

#include <fmt/core.h>

namespace cudacheck::update {
namespace {

/// A line of a release's `md5sum.txt`.
struct Listed {
    std::string md5;
    std::string file;
};

std::vector<Listed> read_list(std::string_view text) {
    constexpr std::size_t md5_digits = 32;
    std::vector<Listed> files;
    for (const std::string_view line : lines(text)) {
        const std::vector<std::string_view> parts = words(line);
        if (parts.size() == 2 && parts[0].size() == md5_digits) {
            files.push_back({lowercase(parts[0]), std::string(parts[1])});
        } else if (!parts.empty()) {
            throw InputError("expected a checksum and a file name on each line");
        }
    }
    if (files.empty()) {
        throw InputError("it is empty");
    }
    return files;
}

/// `"arch"` is left out for x86_64.
struct InstallerKind {
    std::string_view list;
    std::string_view ending;
    std::string_view arch;
};
constexpr InstallerKind installer_kinds[]{{"runfiles", "_linux.run", ""},
                                          {"runfiles", "_linux_sbsa.run", "aarch64"},
                                          {"exes", "_windows.exe", ""},
                                          {"exes", "_windows_x86_64.exe", ""},
                                          {"exes", "_windows_arm64.exe", "aarch64"}};

/// The list of one release, and what it adds.
class InstallerList {
public:
    InstallerList(Draft& draft, const Version& release, const std::string& url)
        : draft_(draft), table_(draft.table(InstallerTable::file)), release_(release), url_(url) {}

    /// False if it holds nothing that the tables lack.
    bool learn(const std::vector<Listed>& files) {
        const bool is_its_own = any_of(files, [&](const Listed& listed) { return is_whole_installer(listed.file); });
        if (!is_its_own) {
            throw InputError("it names no installer of CUDA " + release_.str());
        }
        add_toolkit(draft_, {.version = release_}, url_);
        for (const Listed& listed : files) {
            add_installer(listed);
            add_local_repository(listed);
        }
        return has_added_;
    }

private:
    bool is_whole_installer(std::string_view file) const { return file.starts_with("cuda_" + release_.str() + "_"); }

    void add_installer(const Listed& listed) {
        for (const InstallerKind& kind : installer_kinds) {
            const auto is_same = [&](const Json& row) {
                return version_in(row, "cuda") == release_ && text_in(row, "arch") == kind.arch;
            };
            if (is_whole_installer(listed.file) && listed.file.ends_with(kind.ending) &&
                !any_of(table_.rows(kind.list), is_same)) {
                const Json arch = kind.arch.empty() ? Json() : Json(kind.arch);
                table_.add(kind.list, "cuda",
                           {{"cuda", release_}, {"arch", arch}, {"file", listed.file}, {"md5", listed.md5}}, url_);
                has_added_ = true;
            }
        }
    }

    /// "cuda-repo-ubuntu2404-13-4-local_13.4.2-1_amd64.deb", "cuda-repo-rhel9-13-4-local-13.4.2-1.x86_64.rpm"
    void add_local_repository(const Listed& listed) {
        const std::string middle = "-" + package_series(release_) + "-local";
        const std::string_view file = listed.file;
        if (!file.starts_with("cuda-repo-") || !contains(file, middle) || contains(file, "-cross-")) {
            return;
        }
        const std::string_view repository = before(*after(file, "cuda-repo-"), middle);
        if (file.ends_with("amd64.deb") || file.ends_with("x86_64.rpm")) {
            widen(repository, "x86_64");
        } else if (file.ends_with("arm64.deb") || file.ends_with("aarch64.rpm")) {
            widen(repository, "aarch64");
        }
        if (!file.ends_with("_amd64.deb") && !file.ends_with("_arm64.deb")) {
            return;
        }
        table_.document()["checksums"][file] = listed.md5;
        // WSL's packages and Jetson's are named in ways of their own.
        const bool is_usual = repository != RepositoryTable::wsl_name && file.ends_with("_amd64.deb");
        if (is_usual && table_.find("debs", "cuda", release_) == nullptr) {
            const std::string pattern =
                "cuda-repo-{repository}" + middle + replace_all(*after(file, middle), "_amd64.deb", "_{arch}.deb");
            table_.add("debs", "cuda", {{"cuda", release_}, {"file", pattern}}, url_);
            has_added_ = true;
        }
    }

    /// A system that gets a local repository of a release also has the release, and its driver, in its online one.
    void widen(std::string_view repository, std::string_view arch) {
        Json* row = find_first(draft_.table(RepositoryTable::file).rows("repositories"), [&](const Json& one) {
            return text_in(one, "name") == repository && text_in(one, "arch") == arch;
        });
        if (row == nullptr) {
            return;
        }
        const JsonArray& all = draft_.table(ToolkitTable::file).rows("series");
        const Json* series =
            find_first(all, [&](const Json& it) { return version_in(it, "cuda") == release_.series(); });
        // The range is extended only from the series just before, since it cannot skip series.
        const Constraint toolkits = JsonField(*row)["toolkits"].constraint();
        if (series != all.data() && toolkits.allows(version_in(*(series - 1), "cuda"))) {
            raise(*row, "toolkits", release_.series());
            raise(*row, "drivers", version_in(*series, "driver_branch"));
        }
    }

    /// Moves the end of a range such as ">=12.4,<=13.4" or "==13.4" up to `last`.
    void raise(Json& row, std::string_view key, const Version& last) {
        const Constraint range = Constraint::parse(text_in(row, key)).value_or(Constraint());
        if (!range.empty() && !range.allows(last) && range.clauses().back().version < last) {
            const std::string wider = fmt::format(">={},<={}", range.clauses().front().version.str(), last.str());
            draft_.table(RepositoryTable::file).amend(row, key, wider, url_);
            has_added_ = true;
        }
    }

    Draft& draft_;
    DraftTable& table_;
    const Version& release_;
    const std::string& url_;
    bool has_added_ = false;
};

} // namespace

void learn_installers(Sources& sources, Draft& draft, std::vector<Version> releases) {
    for (const Json& row : draft.table(ToolkitTable::file).rows("releases")) {
        if (const Version release = version_in(row, "version"); release >= upstream().toolkits.oldest) {
            add_once(releases, release);
        }
    }
    std::sort(releases.begin(), releases.end());
    for (const Version& release : releases) {
        if (draft.table(InstallerTable::file).find("runfiles", "cuda", release) != nullptr) {
            continue;
        }
        // Not every release has installers, so a missing list is nothing to remark on.
        const std::string url = filled(upstream().installer_list, {{"cuda", release.str()}});
        sources.read(url, [&](std::string_view text) {
            if (InstallerList(draft, release, url).learn(read_list(text))) {
                draft.changes.push_back("CUDA " + release.str() + ": installers");
            }
        });
    }
}

} // namespace cudacheck::update
