#pragma once

#include "cudacheck/tables/repositories.hpp"
#include "installer/package_manager.hpp"

// What the methods that install for the whole Linux system share.
namespace cudacheck {

/// For a method that the solver has found possible.
const Repository& require_repository(const InstallSite& site);

/// NVIDIA's network repository, by the system's own package manager.
Steps apt_repository_steps(bool keeps_distribution_driver, const InstallSite& site);
Steps rpm_repository_steps(bool keeps_distribution_driver, const InstallSite& site);
Steps repository_steps(bool keeps_distribution_driver, const InstallSite& site);

/// dnf's option for the distribution's repository that NVIDIA's packages depend on. May be empty.
std::string extra_repository_option(const InstallSite& site);
/// Turns on these components in Debian's own sources. An empty name stands for none.
Actions add_apt_components(const Words& components);

/// Where packages and runfiles put a toolkit: "/usr/local/cuda-12.6".
std::string usual_toolkit_folder(const Version& cuda);
Step toolkit_package_step(const Version& cuda, bool is_downloaded, const InstallSite& site);
/// cuDNN from NVIDIA's archive, where the loader finds it. `folder` is that of a toolkit which the plan installs.
Steps system_cudnn_steps(const Selection& selection, const std::string& folder, const InstallSite& site);
Step loader_path_step(const std::string& folder, const std::string& name);
Step toolkit_path_step(const std::string& folder, const InstallSite& site);

} // namespace cudacheck
