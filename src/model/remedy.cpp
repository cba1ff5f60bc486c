#include "cudacheck/model/remedy.hpp"

namespace cudacheck {

Remedy::Remedy(const Remedy& other) = default;
Remedy::Remedy(Remedy&& other) noexcept = default;
Remedy& Remedy::operator=(const Remedy& other) = default;
Remedy& Remedy::operator=(Remedy&& other) noexcept = default;
Remedy::~Remedy() = default;

} // namespace cudacheck
