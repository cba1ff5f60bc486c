#pragma once

#include "cudacheck/installer/installer.hpp"

// The actions and steps that every method is made of.
namespace cudacheck {

Action run(Words words);
Action run_as_root(Words words);
/// For a command such as ldconfig, which must also run again after the undo.
Action refresh_as_root(const Words& words);

/// The address is mirrored here.
Action fetch(Download download, const InstallSite& site);

/// Its note says where no checksum is known.
Step download_step(const std::string& title, const std::vector<Download>& downloads, const InstallSite& site);

/// Makes a folder and marks it. A script fails if the folder holds anything but the same install.
Step own_folder_step(const OwnFolder& folder, bool as_root, const InstallSite& site);

/// A step that only a person can do.
Step by_hand_step(StepId id, const std::string& title, const std::string& note, bool as_root = true);

/// Ends the step with a restart. Where there is nothing else to type, a person chooses how.
Step then_restart(Step step);

/// `steps` as they are, or for a user who cannot become root one request to the administrator that names them.
Steps or_ask_administrator(Steps steps, const std::string& request, const System& system);

/// Null unless `--mirror` held one.
const Login* mirror_login(const InstallOptions& options);
/// Whether `--torch-index` or `--index-url` held one.
bool has_index_login(const InstallOptions& options);

} // namespace cudacheck
