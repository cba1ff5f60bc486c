#pragma once

#include "cudacheck/app/context.hpp"
#include "cudacheck/core/json_fwd.hpp"
#include "cudacheck/detector/detect.hpp"

namespace cudacheck {

/// This machine as a snapshot that is safe to show in public.
Json take_snapshot(const Context& context, const DetectOptions& options, bool with_host_name);

} // namespace cudacheck
