// What most source files include. Each file still names its own includes: scripts/lint parses it without these.
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/host/host.hpp"
#include "cudacheck/matrix/rules/rules.hpp"
#include "cudacheck/model/finding.hpp"
#include "cudacheck/model/machine.hpp"

#include <fmt/core.h>

#include <chrono>
#include <map>
#include <set>
