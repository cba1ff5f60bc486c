#include "cudacheck/host/process/process.hpp"

#include "cudacheck/core/text.hpp"

#include <fmt/core.h>

namespace cudacheck {

std::string ProcessResult::problem() const {
    constexpr std::size_t longest_quote = 200;
    const std::string_view said = trim(trim(err).empty() ? out : err);
    const std::string first_line = printable(trim(before(said, "\n")).substr(0, longest_quote));
    switch (ending) {
    case Ending::NotStarted:
        return "could not be started: " + first_line;
    case Ending::TimedOut:
        return "did not answer in time";
    case Ending::Crashed:
        return fmt::format("crashed (code {})", code);
    case Ending::TooMuchOutput:
        return "printed without end";
    case Ending::Exited:
        break;
    }
    return fmt::format("exited with status {}{}{}", code, first_line.empty() ? "" : ": ", first_line);
}

} // namespace cudacheck
