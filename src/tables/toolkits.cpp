#include "cudacheck/tables/toolkits.hpp"

#include "tables/fields/fields.hpp"

namespace cudacheck {
namespace {

using namespace table_fields;

CompilerLimits parse_limits(const JsonField& row) {
    return {.gcc_min = number(row["gcc_min"]),
            .gcc_max = number(row["gcc_max"]),
            .clang_min = number(row["clang_min"]),
            .clang_max = number(row["clang_max"]),
            .msvc_min = number(row["msvc_min"]),
            .msvc_max = number(row["msvc_max"])};
}

ToolkitSeries parse_series(const JsonField& row) {
    ToolkitSeries series;
    series.cuda = row["cuda"].version();
    if (series.cuda.size() != 2) {
        row["cuda"].fail("expected a major and a minor version, such as 12.6");
    }
    series.driver_branch = number(row["driver_branch"]);
    series.min_linux_driver = version(row["min_linux_driver"]);
    series.min_windows_driver = version(row["min_windows_driver"]);
    for (const GpuTarget& target : targets(row["targets"])) {
        series.targets.push_back(target.capability);
    }
    series.ptx_isa = version(row["ptx_isa"]);
    series.limits = parse_limits(row);
    series.glibc_max = version(row["glibc_max"]);
    series.compat_branches = row["compat_branches"].list(&JsonField::small_integer);
    series.weak = row["weak"].flag();
    return series;
}

void add_release(std::vector<ToolkitSeries>& all, const JsonField& row) {
    ToolkitRelease release{row["version"].version(), version(row["nvcc"]), date(row["date"])};
    const auto series = std::ranges::find(all, release.version.series(), &ToolkitSeries::cuda);
    if (series == all.end()) {
        row["version"].fail("its series has no row");
    }
    series->releases.push_back(std::move(release));
}

CompatibilityFloor parse_floor(const JsonField& row) {
    return {row["cuda_major"].small_integer(), row["branch"].small_integer(), version(row["linux_driver"]),
            version(row["windows_driver"])};
}

MsvcFloor parse_msvc_floor(const JsonField& row) { return {row["toolset"].version(), row["min_cuda"].version()}; }

} // namespace

ToolkitTable ToolkitTable::parse(const JsonField& root) {
    ToolkitTable table{.updated = date_of_file(root)};
    table.series = ascending(root["series"], parse_series, &ToolkitSeries::cuda);
    require_ascending_versions(root["releases"]);
    for (const JsonField& row : root["releases"].items()) {
        add_release(table.series, row);
    }
    for (const ToolkitSeries& series : table.series) {
        if (series.releases.empty()) {
            root["releases"].fail("CUDA " + series.cuda.str() + " has no release");
        }
    }
    table.floors = ascending(root["floors"], parse_floor, &CompatibilityFloor::cuda_major);
    table.msvc_floors = ascending(root["msvc_floors"], parse_msvc_floor, &MsvcFloor::toolset);
    return table;
}

const ToolkitSeries* ToolkitTable::find(const Version& cuda) const {
    return row_with(series, cuda.series(), &ToolkitSeries::cuda);
}

const CompatibilityFloor* ToolkitTable::floor(int cuda_major) const {
    return row_with(floors, cuda_major, &CompatibilityFloor::cuda_major);
}

std::optional<Version> ToolkitTable::cuda_of_ptx(const Version& ptx) const {
    std::optional<Version> first;
    for (const ToolkitSeries& one : series) {
        if (one.ptx_isa && *one.ptx_isa <= ptx) {
            first = one.cuda;
        }
        if (one.ptx_isa == ptx) {
            break;
        }
    }
    return first;
}

} // namespace cudacheck
