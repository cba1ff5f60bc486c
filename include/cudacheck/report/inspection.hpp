#pragma once

#include "cudacheck/app/inspect.hpp"
#include "cudacheck/report/style.hpp"

#include <string>

namespace cudacheck {

std::string inspection_text(const Inspection& inspection, const Style& style);
std::string inspection_json(const Inspection& inspection);

} // namespace cudacheck
