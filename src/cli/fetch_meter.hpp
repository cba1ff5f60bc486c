#pragma once

#include "cli/command.hpp"
#include "cudacheck/download/fetch.hpp"

namespace cudacheck::cli {

/// `--mirror` and `--timeout`, with progress on standard error: a bar on a terminal, plain lines elsewhere.
FetchOptions fetch_options_of(const Invocation& invocation);

} // namespace cudacheck::cli
