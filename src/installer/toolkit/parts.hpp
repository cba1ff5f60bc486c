#pragma once

#include "cudacheck/installer/installer.hpp"

// What the methods install, as a machine would show it.
namespace cudacheck {

/// It is not on `PATH` until a step puts it there.
Toolkit toolkit_part(const Version& cuda, const std::string& folder, Origin origin, const System& system);

/// `folder` holds its libraries, and is empty where that is not known.
Cudnn cudnn_part(const CudnnChoice& cudnn, const std::string& folder, Origin origin);

Compiler compiler_part(const CompilerChoice& choice, const std::string& path, bool is_default);

/// What NVIDIA's own download takes, of this release or of the newest before it whose size is known.
std::optional<std::int64_t> rough_size(const CudnnChoice& cudnn, const InstallSite& site);
std::optional<std::int64_t> rough_size(const Version& cuda, const InstallSite& site);

} // namespace cudacheck
