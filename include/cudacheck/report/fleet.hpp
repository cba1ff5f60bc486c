#pragma once

#include "cudacheck/app/fleet.hpp"
#include "cudacheck/report/style.hpp"

namespace cudacheck {

/// "login,node[001-003,007]", as Slurm and pdsh take it.
std::string folded_hosts(const std::vector<std::string>& hosts);

std::string fleet_text(const Fleet& fleet, const Style& style);
std::string fleet_json(const Fleet& fleet);

} // namespace cudacheck
