#pragma once

#include "cudacheck/app/plan.hpp"
#include "cudacheck/core/json_fwd.hpp"
#include "cudacheck/report/page.hpp"

#include <string>

namespace cudacheck {

/// A line for each part that a plan installs or keeps.
void write_selection(Page& page, const Selection& selection);
/// Who will run the steps.
enum class RunBy { Person, Install };

std::string plan_text(const Plan& plan, const Style& style, RunBy run_by = RunBy::Person);
Json plan_object(const Plan& plan);
std::string plan_json(const Plan& plan);

} // namespace cudacheck
