#pragma once

#include "cudacheck/installer/installer.hpp"

#include <string>

namespace cudacheck {

/// Unpacks what is below the top folder of one of NVIDIA's archives.
std::string unpack_command(const System& system, const Download& archive, const std::string& folder);

/// Ends a pipe of file names, and deletes those that have not changed since the file `list` was last touched.
std::string delete_unchanged(const std::string& list);

/// Downloads cuDNN's archive and copies its headers and libraries into `toolkit_folder`, on Linux or Windows.
/// The files that it replaces are kept in a hidden folder there. No steps if it is installed already.
Steps cudnn_archive_steps(const CudnnChoice& cudnn, const Version& cuda, const std::string& toolkit_folder,
                          bool as_root, const InstallSite& site);

} // namespace cudacheck
