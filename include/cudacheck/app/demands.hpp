#pragma once

#include "cudacheck/app/plan.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What running a plan takes, whether a script or `install` runs it.
namespace cudacheck::demands {

/// Something that the user must agree to before the first step.
struct Consent {
    /// The option that gives it: to `install` and the sh script, and to the PowerShell script.
    std::string_view sh_option;
    std::string_view ps1_option;
    std::string question;
    bool Step::* mark = nullptr;
    /// The number of the last step that needs it.
    std::size_t last_step = 0;
};
std::vector<Consent> consents(const Steps& steps);
/// The number of the last step with this mark, or 0.
std::size_t last_step_with(const Steps& steps, bool Step::* mark);

struct Room {
    std::string folder;
    std::int64_t mib = 0;
};
/// The least space that the installed parts take, apart from the downloads.
std::vector<Room> room_to_install(const Plan& plan);

inline constexpr std::string_view stops_own_desktop =
    "This would stop the desktop that it runs in. Run it from a text console (Ctrl+Alt+F3) or over ssh.";

/// A step's line for `sh -e`, which by itself lets a list go by whose first part fails.
std::string stopping_on_failure(const std::string& command);

/// All that `sh -e` runs for a step: its commands inside their safeguard, which needs its program in its variable.
std::vector<std::string> sh_lines(const Step& step);

} // namespace cudacheck::demands
