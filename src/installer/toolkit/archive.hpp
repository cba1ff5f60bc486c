#pragma once

#include "installer/actions.hpp"

namespace cudacheck {

/// "cuDNN 9.10.2.21 for CUDA 12, NVIDIA's library for neural networks"
std::string cudnn_title(const CudnnChoice& cudnn);

/// Downloads cuDNN's archive and copies its headers and libraries into `toolkit_folder`, on Linux or Windows.
/// No steps if it is installed already.
Steps cudnn_archive_steps(const CudnnChoice& cudnn, const Version& cuda, const std::string& toolkit_folder,
                          bool as_root, const InstallSite& site);

} // namespace cudacheck
