#pragma once

#include "installer/places.hpp"

namespace cudacheck {

/// The steps that make the environment which the frameworks go into, or give it the pip that it lacks.
Steps python_environment_steps(const places::PythonTarget& target, const Selection& selection, const InstallSite& site);

Steps change_packages_steps(const remedy::ChangePackages& change, const InstallSite& site);

} // namespace cudacheck
