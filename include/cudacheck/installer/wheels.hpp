#pragma once

#include "cudacheck/installer/installer.hpp"

#include <string>
#include <vector>

namespace cudacheck {

/// One call of `pip download`.
struct WheelRequest {
    std::string title;
    std::vector<std::string> requirements;
    /// The flags that choose their index, and the index that they ask first.
    std::vector<std::string> flags;
    std::string index;
};

/// The wheels that a selection's steps expect under `InstallOptions::wheels_beside`.
struct WheelSet {
    /// Named for the builds in it, so that one plan never installs another's.
    std::string folder;
    /// In order. What is compiled or added to a uv project has none, and goes on needing its index.
    std::vector<WheelRequest> requests;
};

WheelSet wheels_for(const Selection& selection, const InstallSite& site);

} // namespace cudacheck
