#pragma once

namespace cudacheck::posix {

/// Lets the front process exit with `status`, and lets go of the caller's pipes. Nothing happens without one.
/// Safe in a signal handler.
void release_front_process(int status);

} // namespace cudacheck::posix
