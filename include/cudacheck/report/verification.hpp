#pragma once

#include "cudacheck/app/verify.hpp"
#include "cudacheck/report/style.hpp"

#include <string>

namespace cudacheck {

std::string verification_text(const Verification& verification, const Style& style);
std::string verification_json(const Verification& verification);

} // namespace cudacheck
