#pragma once

#include "cudacheck/app/matrix.hpp"
#include "cudacheck/report/style.hpp"

#include <string>

namespace cudacheck {

std::string matrix_text(const MatrixAnswer& answer, const Style& style);
std::string matrix_json(const MatrixAnswer& answer);

} // namespace cudacheck
