#pragma once

#include "cudacheck/installer/installer.hpp"

#include <string>
#include <string_view>
#include <vector>

// The folders and environments that steps without root install into.
namespace cudacheck::places {

/// `relative`, written with forward slashes, below `base`, with the system's own separators.
std::string below(const System& system, const std::string& base, std::string_view relative);
/// Starts with `~` when the home folder is not known.
std::string in_home(const System& system, std::string_view relative);

/// `named` is the user's word for it, and may start with `~/`.
bool is_same_folder(const System& system, const std::string& named, const std::string& found);

/// Whether the selection installs a toolkit or cuDNN.
bool adds_system_parts(const Selection& selection);

/// `--prefix`, unless a Python environment takes that folder.
std::string toolkit_prefix(const InstallOptions& options);

/// conda, or the mamba that the user has in its place.
std::string conda_program(const Machine& machine);

struct CondaEnvironment {
    std::string program;
    std::string prefix;
    /// It is the active one.
    bool exists = false;
    /// For a folder that `--prefix` names, what its marker says.
    std::string content;
};

/// `--prefix`, else the active environment unless that is conda's base, else a new one.
CondaEnvironment conda_environment(const Selection& selection, const InstallSite& site);
/// Whether the selection's toolkit or cuDNN is found only once a conda environment is activated.
bool needs_activation(const Selection& selection, const InstallSite& site);

struct PythonTarget {
    enum class Kind { Existing, NewVenv, Conda };
    Kind kind = Kind::Existing;
    /// Empty for an existing one.
    std::string folder;
    std::string executable;
    /// Why the environment that was found is not used, as a whole sentence.
    std::string reason;
};

/// Where the frameworks go.
PythonTarget python_target(const Selection& selection, const InstallSite& site);
/// The machine's Python, whatever its kind.
PythonTarget existing_python(const Machine& machine);

} // namespace cudacheck::places
