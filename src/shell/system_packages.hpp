#pragma once

#include "shell/writer.hpp"

namespace cudacheck::shell {

/// The package manager's command for a change. With `by_xargs`, a pipe supplies more packages.
std::string package_command(const action::SystemPackages& change, const Writer& writer, bool by_xargs = false);

/// Prints a line for each installed package: its name, its version, and the word that asks for this very release.
std::string list_packages(PackageTool tool);

/// Removes the packages of every NVIDIA driver, and none of a toolkit.
std::string remove_drivers(PackageTool tool, const Writer& writer);

} // namespace cudacheck::shell
