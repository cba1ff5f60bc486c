#pragma once

#include "cudacheck/installer/installer.hpp"
#include "installer/actions.hpp"

#include <string>

// Steps that only Windows has, shared by the `exe` method and the fixes.
namespace cudacheck::windows_steps {

/// Installs the MSVC toolset through the Visual Studio that offers it, else with new Build Tools.
/// No steps if it is installed already.
Steps install_toolset(const CompilerChoice& compiler, const InstallSite& site);
/// Opens a prompt in which nvcc finds that toolset. It stays open, so it is a manual step.
Step open_prompt(const CompilerChoice& compiler, const InstallSite& site);
/// Both.
Steps use_toolset(const CompilerChoice& compiler, const InstallSite& site);
/// How to build with that toolset, as whole sentences.
std::string toolset_advice(const CompilerChoice& compiler, const InstallSite& site);
/// The `BuildCustomizations` folders that there will be once the toolset is installed.
std::vector<std::string> msbuild_folders(const std::optional<CompilerChoice>& compiler, const InstallSite& site);

/// Copies a toolkit's MSBuild files into a `BuildCustomizations` folder.
Step add_vs_integration(const remedy::AddVsIntegration& remedy);
/// The same for a toolkit that is yet to be installed: whichever of the folders do not exist then are passed over.
Step add_vs_integration_where_possible(const Version& cuda, const std::string& toolkit,
                                       const std::vector<std::string>& folders);

/// Into `folder`, which must be on `PATH`.
Steps add_zlibwapi(const std::string& folder, const InstallSite& site);
/// Beside the installed cuDNN that needs it.
Steps add_zlibwapi(const InstallSite& site);

Step extend_watchdog(const remedy::ExtendWatchdog& remedy, const InstallSite& site);

} // namespace cudacheck::windows_steps
