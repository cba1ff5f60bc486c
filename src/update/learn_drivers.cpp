#include "update/sources.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/tables/drivers.hpp"
#include "cudacheck/tables/installers.hpp"

#include <fmt/core.h>

namespace cudacheck::update {
namespace {

void learn_kind(DraftTable& table, Json& row, const std::string& type, const std::string& url) {
    // "lts branch", "production branch"
    const std::string kind = replace_all(trim(before(lowercase(type), "branch")), " ", "-");
    if (!row.contains("kind") && from_name<DriverBranch::Kind>(kind)) {
        table.amend(row, "kind", kind, url);
    }
}

/// The list gives no checksum, so it never replaces a runfile that is known. Nor does it give the option that
/// chooses between two kinds of kernel modules.
void learn_runfiles(Draft& draft, const Version& driver, const JsonField& addresses, const std::string& url) {
    const JsonField drivers(draft.table(DriverTable::file).document());
    if (driver.major() <= drivers["kernel_modules"]["last_proprietary_branch"].small_integer()) {
        return;
    }
    DraftTable& table = draft.table(InstallerTable::file);
    for (const std::string_view arch : {"x86_64", "aarch64"}) {
        const std::string_view written = arch == "x86_64" ? "" : arch;
        const bool is_known = any_of(table.rows("drivers"), [&](const Json& row) {
            return version_in(row, "driver").major() == driver.major() && text_in(row, "arch") == written;
        });
        const std::string address = addresses[arch].text();
        if (is_known || address.empty()) {
            continue;
        }
        if (!upstream().is_known_address(address)) {
            addresses[arch].fail("not on a known download host");
        }
        table.add("drivers", "driver",
                  {{"driver", driver},
                   {"arch", written.empty() ? Json() : Json(written)},
                   {"file", file_name(address)},
                   {"folder", address.substr(0, address.rfind('/'))},
                   {"weak", true}},
                  url);
        draft.changes.push_back(fmt::format("driver {}: runfile for {}", driver.str(), arch));
    }
}

void learn_branch(Draft& draft, const JsonField& branch, const std::string& url) {
    const std::vector<JsonField> releases = branch["driver_info"].items();
    const auto version_of = [](const JsonField& release) { return plain_version(release["release_version"]); };
    const JsonField& newest = *std::max_element(
        releases.begin(), releases.end(), [&](const auto& a, const auto& b) { return version_of(a) < version_of(b); });
    const Version driver = version_of(newest);
    Json* row = add_driver_branch(draft, driver, url);
    if (row == nullptr) {
        return;
    }
    DraftTable& table = draft.table(DriverTable::file);
    learn_kind(table, *row, branch["type"].text(), url);
    if (version_in(*row, "latest_linux") < driver) {
        table.amend(*row, "latest_linux", driver, url);
        draft.changes.push_back("driver " + driver.str());
    }
    learn_runfiles(draft, driver, newest["runfile_url"], url);
}

} // namespace

Json* add_driver_branch(Draft& draft, const Version& driver, const std::string& url) {
    DraftTable& table = draft.table(DriverTable::file);
    const Version branch{driver.major()};
    if (Json* row = table.find("branches", "branch", branch)) {
        return row;
    }
    // A branch inserted between two known ones would take over some of the earlier one's drivers, and lose their CUDA
    // version.
    if (any_of(table.rows("branches"), [&](const Json& row) {
            return std::max(version_in(row, "branch"), version_in(row, "latest_windows")) >= branch;
        })) {
        return nullptr;
    }
    table.add("branches", "branch", {{"branch", driver.major()}, {"latest_linux", driver}, {"weak", true}}, url);
    draft.changes.push_back("driver " + driver.str());
    return table.find("branches", "branch", branch);
}

void learn_drivers(Sources& sources, Draft& draft) {
    const std::string& url = upstream().driver_list;
    const bool found = sources.read_json(url, [&](const JsonField& root) {
        std::map<std::int64_t, JsonField> branches;
        for (const auto& [key, branch] : root.members()) {
            if (const auto number = parse_integer(key); number && !branch["driver_info"].items().empty()) {
                branches.emplace(*number, branch);
            }
        }
        if (branches.empty()) {
            root.fail("expected branches with their driver_info");
        }
        for (const auto& [number, branch] : branches) {
            learn_branch(draft, branch, url);
        }
    });
    if (!found) {
        draft.unchecked.push_back("Drivers: " + sources.absence_of(url));
    }
}

} // namespace cudacheck::update
