#include "cudacheck/shell/consents.hpp"

#include "cudacheck/core/lists.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {
namespace {

std::size_t last_step_where(const ScriptSteps& steps, const std::function<bool(const ScriptStep&)>& holds) {
    return static_cast<std::size_t>(steps.rend() - std::find_if(steps.rbegin(), steps.rend(), holds));
}

std::string titles_of_removals(const ScriptSteps& steps) {
    Words titles;
    for (const ScriptStep& step : steps) {
        if (has(step.consents, Consent::Removal)) {
            titles.push_back(printable(step.title));
        }
    }
    return join(titles, "; ");
}

} // namespace

std::size_t last_step_needing(Consent consent, const ScriptSteps& steps) {
    return last_step_where(steps, [&](const ScriptStep& step) { return has(step.consents, consent); });
}

std::size_t last_step_for_root(const ScriptSteps& steps) { return last_step_where(steps, &ScriptStep::root); }

std::vector<ConsentQuestion> consent_questions(const ScriptSteps& steps) {
    std::vector<ConsentQuestion> all{
        {Consent::Licence, "--accept-licence", "AcceptLicence",
         "Do you accept NVIDIA's licence (https://docs.nvidia.com/cuda/eula/index.html, and that of each package)?"},
        {Consent::Removal, "--allow-removal", "AllowRemoval",
         fmt::format("May installed software be removed ({})?", titles_of_removals(steps))},
        {Consent::StopDesktop, "--stop-desktop", "StopDesktop",
         "May the desktop be stopped, with every program in it?"},
        {Consent::StopContainers, "--stop-containers", "StopContainers",
         "May Docker be restarted, which stops every running container?"}};
    for (ConsentQuestion& one : all) {
        one.last_step = last_step_needing(one.consent, steps);
    }
    std::erase_if(all, [](const ConsentQuestion& one) { return one.last_step == 0; });
    return all;
}

} // namespace cudacheck::shell
