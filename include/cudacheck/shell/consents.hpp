#pragma once

#include "cudacheck/shell/lines.hpp"

#include <functional>

// What the scripts and `install` ask before the first step.
namespace cudacheck::shell {

struct ConsentQuestion {
    Consent consent = Consent::Licence;
    /// The option that answers it: to `install` and the sh script, and to the PowerShell script.
    std::string_view sh_option;
    std::string_view ps1_option;
    std::string question;
    /// The number of the last step that needs it.
    std::size_t last_step = 0;
};

std::vector<ConsentQuestion> consent_questions(const ScriptSteps& steps);

// The number of the last such step, or 0.
std::size_t last_step_needing(Consent consent, const ScriptSteps& steps);
std::size_t last_step_for_root(const ScriptSteps& steps);

inline constexpr std::string_view stops_own_desktop =
    "This would stop the desktop that it runs in. Run it from a text console (Ctrl+Alt+F3) or over ssh.";

} // namespace cudacheck::shell
