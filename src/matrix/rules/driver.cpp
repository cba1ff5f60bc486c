#include "cudacheck/matrix/rules/rules.hpp"
#include "cudacheck/tables/drivers.hpp"
#include "cudacheck/tables/gpus.hpp"
#include "cudacheck/tables/toolkits.hpp"

namespace cudacheck {
namespace {

constexpr int first_minor_compatible_major = 11;

} // namespace

std::optional<Version> native_driver(const ToolkitSeries& series, bool windows) {
    const std::optional<Version>& exact = windows ? series.min_windows_driver : series.min_linux_driver;
    return exact || !series.driver_branch ? exact : Version{*series.driver_branch};
}

DriverReach driver_reach(const Version& driver, bool windows, const Tables& tables) {
    const auto& drivers = tables.get<DriverTable>();
    DriverReach reach{.version = driver, .at_least = drivers.is_newer_than_table(driver), .windows = windows};
    if (const DriverBranch* branch = drivers.branch_of(driver); branch != nullptr && branch->cuda) {
        reach.cuda = branch->cuda;
        return reach;
    }
    // `update` may learn of a branch before it learns of its CUDA.
    reach.at_least = reach.at_least || drivers.branch_of(driver) != nullptr;
    for (const ToolkitSeries& series : tables.get<ToolkitTable>().series) {
        if (const auto floor = native_driver(series, windows); floor && *floor <= driver) {
            reach.cuda = series.cuda;
        }
    }
    return reach;
}

DriverReach driver_reach(const Machine& machine, const Tables& tables) {
    const Driver& driver = machine.driver;
    const bool windows = machine.system.has_windows_driver();
    if (driver.cuda.is_present()) {
        return {.version = driver.version.value(), .cuda = *driver.cuda, .windows = windows};
    }
    return driver.version.is_present() ? driver_reach(*driver.version, windows, tables)
                                       : DriverReach{.windows = windows};
}

std::optional<Version> minimum_driver(const Version& cuda, bool windows, const Tables& tables) {
    const auto& toolkits = tables.get<ToolkitTable>();
    if (const CompatibilityFloor* floor = toolkits.floor(cuda.major())) {
        return (windows ? floor->windows_driver : floor->linux_driver).value_or(Version{floor->branch});
    }
    const ToolkitSeries* series = toolkits.find(Version{cuda.major(), cuda.minor()});
    return series != nullptr ? native_driver(*series, windows) : std::nullopt;
}

DriverFit driver_runs(const DriverReach& driver, const Version& cuda, const Tables& tables) {
    if (!driver.cuda) {
        const auto floor = minimum_driver(cuda, driver.windows, tables);
        return driver.version && floor && *driver.version < *floor ? DriverFit::TooOld : DriverFit::Unknown;
    }
    if (cuda.series() <= *driver.cuda) {
        return DriverFit::Native;
    }
    if (driver.at_least) {
        return DriverFit::Unknown;
    }
    if (cuda.major() != driver.cuda->major() || cuda.major() < first_minor_compatible_major) {
        return DriverFit::TooOld;
    }
    // A version that is a branch alone stands for that branch's newest driver.
    const auto floor = minimum_driver(cuda, driver.windows, tables);
    const bool below_floor = driver.version && driver.version->size() > 1 && floor && *driver.version < *floor;
    return below_floor ? DriverFit::TooOld : DriverFit::MinorCompatible;
}

bool is_tegra(ComputeCapability gpu, const Tables& tables) {
    const Architecture* architecture = tables.get<ArchitectureTable>().find(gpu);
    return architecture != nullptr && architecture->tegra;
}

Support driver_supports(const Version& driver, ComputeCapability gpu, const Tables& tables) {
    const Architecture* architecture = tables.get<ArchitectureTable>().find(gpu);
    if (architecture == nullptr || architecture->tegra) {
        return Support::Unknown;
    }
    const auto& drivers = tables.get<DriverTable>();
    const DriverBranch* row = drivers.branch_of(driver);
    const int branch = row != nullptr ? row->number : driver.major();
    if (const auto& last = architecture->last_driver_branch; last && branch > *last) {
        // Outside the table, a Windows number a little past the last branch may still belong to it.
        constexpr int branch_span = 5;
        return row == nullptr && branch < *last + branch_span ? Support::Unknown : Support::Dropped;
    }
    if (architecture->first_driver_branch && branch < *architecture->first_driver_branch) {
        return Support::TooOld;
    }
    return drivers.is_newer_than_table(driver) ? Support::Unknown : Support::Supported;
}

bool flavour_supports(ModuleFlavour flavour, ComputeCapability gpu, const Tables& tables) {
    using OpenModules = Architecture::OpenModules;
    const Architecture* architecture = tables.get<ArchitectureTable>().find(gpu);
    const OpenModules excluded = flavour == ModuleFlavour::Open ? OpenModules::Unsupported : OpenModules::Required;
    return architecture == nullptr || architecture->open_modules != excluded;
}

} // namespace cudacheck
