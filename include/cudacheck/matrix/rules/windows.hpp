#pragma once

#include "cudacheck/model/machine.hpp"
#include "cudacheck/model/remedy.hpp"
#include "cudacheck/tables/tables.hpp"

#include <string>
#include <vector>

// What Windows needs beyond the common rules. The checks and the installer both decide by these functions.
namespace cudacheck {

/// The folders of a toolkit that must be on `PATH`: from CUDA 13 on, its DLLs are not beside nvcc.
std::vector<std::string> windows_toolkit_folders(const std::string& root, const Version& cuda, const System& system);

/// A new terminal where the registry has the folders already, else a lasting change.
Remedy put_on_windows_path(const Machine& machine, const std::vector<std::string>& folders);

/// The Visual Studio that builds with this toolkit would use, if it is known to lack the toolkit's MSBuild files.
const VisualStudio* studio_lacking_integration(const Machine& machine, const Toolkit& toolkit, const Tables& tables);

/// The cuDNN to put on `PATH` when some are installed outside any toolkit and programs find none, or null.
const Cudnn* cudnn_off_path(const Machine& machine);
bool needs_zlibwapi(const Version& cudnn, const Tables& tables);
/// An installed cuDNN that is known not to find the `zlibwapi.dll` that it needs, or null.
const Cudnn* cudnn_lacking_zlibwapi(const Machine& machine, const Tables& tables);

} // namespace cudacheck
