#pragma once

#include "cudacheck/app/plan.hpp"
#include "cudacheck/download/fetch.hpp"

#include <string>
#include <vector>

namespace cudacheck {

/// A folder that holds what a plan needs.
struct DownloadedPlan {
    std::string folder;
    /// The script's file name.
    std::string script;
    std::vector<Download> files;
    /// Relative to the folder.
    std::vector<std::string> wheels;
    /// Why the folder is not complete. It then has no new script.
    std::string failure;
};

/// A plan whose steps take Python packages from the wheels that `download_plan` fetches.
Plan make_offline_plan(const Context& context, PlanInput input);

/// Fetches the files and wheels of a possible plan, and writes `script` beside them last.
/// Throws an `InputError` if the folder cannot be used.
DownloadedPlan download_plan(const Context& context, WritableHost& disk, const Plan& plan, const std::string& script,
                             const std::string& folder, const FetchOptions& options);

} // namespace cudacheck
