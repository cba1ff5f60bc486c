// What nearly every source file includes. Each file still names its own includes: scripts/lint parses it without these.
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/text.hpp"
#include "cudacheck/model/finding.hpp"
#include "cudacheck/model/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <set>
