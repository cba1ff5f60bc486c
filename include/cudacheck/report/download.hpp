#pragma once

#include "cudacheck/app/download.hpp"
#include "cudacheck/report/style.hpp"

#include <string>

namespace cudacheck {

/// For a folder that is complete.
std::string download_text(const Plan& plan, const DownloadedPlan& download, const Style& style);
/// The plan's object, with `download` added.
std::string download_json(const Plan& plan, const DownloadedPlan& download);

} // namespace cudacheck
