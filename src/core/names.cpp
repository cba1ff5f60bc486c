#include "cudacheck/core/names.hpp"

#include "cudacheck/core/result.hpp"

#include <fmt/core.h>

namespace cudacheck {

void reject_name(std::string_view what, std::string_view name, const std::vector<std::string>& valid) {
    constexpr std::size_t most_to_list = 14;
    constexpr std::size_t short_word = 4;
    std::string message = fmt::format("unknown {} '{}'", what, printable(trim(name)));
    const bool can_list = !valid.empty() && valid.size() <= most_to_list;
    const std::string_view word = trim(name);
    const auto guess = nearest(word, valid);
    // A short word with another first letter is no typo: "fish" is only two edits from "bash".
    const bool is_far = guess && word.size() <= short_word && to_lower(word.front()) != to_lower(guess->front());
    if (guess && !(is_far && can_list)) {
        message += fmt::format("; did you mean '{}'?", *guess);
    } else if (can_list) {
        message += "; choose " + join_prose(valid, "or");
    }
    throw InputError(message);
}

} // namespace cudacheck
