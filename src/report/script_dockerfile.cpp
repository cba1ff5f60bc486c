#include "cudacheck/report/script.hpp"

#include "report/script_parts.hpp"

namespace cudacheck {

std::string dockerfile_script(const Plan& plan, const Tables& tables) {
    const std::string preamble = script::preamble(plan);
    if (!plan.solution.selection) {
        return preamble + script::comment("No image is possible.");
    }
    return preamble + dockerfile(*plan.solution.selection, {plan.machine, plan.options, tables});
}

} // namespace cudacheck
