#include "cudacheck/tables/drivers.hpp"

#include "tables/fields/fields.hpp"

namespace cudacheck {
namespace {

using namespace table_fields;

/// Branch numbers are at least this far apart.
constexpr int branch_spacing = 5;

DriverBranch parse_branch(const JsonField& row) {
    DriverBranch branch;
    branch.number = row["branch"].small_integer();
    branch.cuda = version(row["cuda"]);
    if (row["kind"].present()) {
        branch.kind = row["kind"].named<DriverBranch::Kind>();
    }
    branch.end_of_life = date(row["end_of_life"]);
    branch.latest_linux = version(row["latest_linux"]);
    branch.latest_windows = version(row["latest_windows"]);
    branch.fails_on = row["fails_on"].list(KernelRange::read);
    branch.weak = row["weak"].flag();
    return branch;
}

} // namespace

DriverTable DriverTable::parse(const JsonField& root) {
    DriverTable table;
    table.branches = ascending(root["branches"], parse_branch, &DriverBranch::number);
    table.first_open_branch = root["kernel_modules"]["first_open_branch"].small_integer();
    table.last_proprietary_branch = root["kernel_modules"]["last_proprietary_branch"].small_integer();
    return table;
}

const DriverBranch* DriverTable::branch_of(const Version& driver) const {
    const auto next = std::ranges::upper_bound(branches, driver.major(), {}, &DriverBranch::number);
    return next == branches.begin() || is_newer_than_table(driver) ? nullptr : &*std::prev(next);
}

bool DriverTable::is_newer_than_table(const Version& driver) const {
    const DriverBranch& last = branches.back();
    const bool seen_on_windows = last.latest_windows && driver.major() <= last.latest_windows->major();
    return driver.major() >= last.number + branch_spacing && !seen_on_windows;
}

} // namespace cudacheck
