#include "cudacheck/model/python.hpp"

namespace cudacheck {

std::optional<NvidiaWheel> NvidiaWheel::parse(std::string_view name) {
    if (!name.starts_with("nvidia-")) {
        return std::nullopt;
    }
    const std::string_view part = *after(name, "-");
    const std::size_t suffix = part.rfind("-cu");
    const std::string_view digits = suffix == std::string_view::npos ? "" : part.substr(suffix + 3);
    if (digits.size() != 2 || !is_digit(digits[0]) || !is_digit(digits[1])) {
        return NvidiaWheel{.part = std::string(part)};
    }
    return NvidiaWheel{std::string(part.substr(0, suffix)), ((digits[0] - '0') * 10) + (digits[1] - '0')};
}

std::string cudnn_wheel_name(const Version& cuda) { return "nvidia-cudnn-cu" + std::to_string(cuda.major()); }

} // namespace cudacheck
