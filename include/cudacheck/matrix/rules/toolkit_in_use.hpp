#pragma once

#include "cudacheck/model/machine.hpp"

namespace cudacheck::checks {

bool has_compiler(const Toolkit& toolkit);
/// The toolkit that a build would use: the active one, else one that a variable names, else the system's newest.
const Toolkit* toolkit_in_use(const Machine& machine);

} // namespace cudacheck::checks
