#pragma once

#include "cudacheck/report/style.hpp"
#include "cudacheck/update/update.hpp"

#include <string>

namespace cudacheck {

/// For an update that did not fail.
std::string update_text(const UpdateOutcome& outcome, const Style& style);
std::string update_json(const UpdateOutcome& outcome);

} // namespace cudacheck
