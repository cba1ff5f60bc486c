#include "cudacheck/matrix/rules/toolkit_in_use.hpp"

#include <tuple>

namespace cudacheck::checks {

bool has_compiler(const Toolkit& toolkit) { return toolkit.active || !toolkit.nvcc.empty(); }

const Toolkit* toolkit_in_use(const Machine& machine) {
    const auto rank = [](const Toolkit& toolkit) {
        return std::tuple(toolkit.active, !toolkit.named_by.empty(), toolkit.version);
    };
    const Toolkit* best = nullptr;
    for (const Toolkit& toolkit : machine.toolkits) {
        // A wheel's nvcc came with a framework, for that framework's own use.
        const bool counts =
            has_compiler(toolkit) && (toolkit.origin != Origin::Pip || toolkit.active || !toolkit.named_by.empty());
        if (counts && (best == nullptr || rank(toolkit) > rank(*best))) {
            best = &toolkit;
        }
    }
    return best;
}

} // namespace cudacheck::checks
