#pragma once

#include "cudacheck/core/login.hpp"
#include "cudacheck/model/machine.hpp"
#include "cudacheck/model/remedy.hpp"
#include "cudacheck/model/selection.hpp"
#include "cudacheck/model/step.hpp"
#include "cudacheck/tables/tables.hpp"

#include <string>
#include <vector>

namespace cudacheck {

/// The user's choices of place and host. Empty means the default.
struct InstallOptions {
    std::string prefix;
    /// The Python environment that the prefix asks for: the prefix itself, or a folder in it beside a toolkit.
    std::string environment;
    /// Replaces NVIDIA's download host.
    std::string mirror;
    /// Replaces PyTorch's index root, to which the build's name is added.
    std::string torch_index;
    std::string index_url;
    /// What those three addresses held before they were stored here.
    std::vector<Login> logins;
    /// The user named the Python, so it is used even if it is conda's base.
    bool python_named = false;
    /// Python packages come from the wheels that `download` put into the working folder.
    bool wheels_beside = false;
};

/// What every maker of steps is given.
struct InstallSite {
    const Machine& machine;
    const InstallOptions& options;
    const Tables& tables;
};

using Steps = std::vector<Step>;

/// In order. Empty when everything selected is there already.
Steps steps_for(const Selection& selection, const InstallSite& site);
/// The step that ends a plan: cudacheck checks the result.
Step closing_check(const Selection& selection, const InstallSite& site);
/// What `install` ends with instead: `program`, which is cudacheck, uses what was installed.
Step closing_verification(const Selection& selection, const InstallSite& site, const std::string& program);
/// A command that copies one file over another.
std::string copy_command(const System& system, const std::string& from, const std::string& to, bool as_root);
/// A command that prints the SHA-256 of a file which only root can read. Not for Windows, where no step asks for more
/// rights than the program has.
std::string checksum_command(const System& system, const std::string& file);

/// The Python environment that a selection's steps would make. Empty if they make none.
std::string new_environment(const Selection& selection, const InstallSite& site);

/// Whether `folder`, which may start with `~/`, is the machine's Python environment.
bool is_found_environment(const Machine& machine, const std::string& folder);

/// Why a folder that holds other things is refused.
std::string occupied_message(const OwnFolder& folder);

/// What a step did to a file.
struct FileEdit {
    std::string file;
    /// A copy of the file. Empty if there was none.
    std::string before;
    /// The SHA-256 of what the step left.
    std::string after;
    /// The line that it added, if that was all.
    std::string added_line;
    bool as_root = false;
};

/// A command that takes the edit back, and keeps whatever has been changed in the file since.
std::string undo_command(const System& system, const FileEdit& edit);

/// The text that builds an image of a selection whose method is docker.
std::string dockerfile(const Selection& selection, const InstallSite& site);
/// A `Replan` gives no steps here: the caller solves it and passes the selection.
Steps steps_for(const Remedy& remedy, const InstallSite& site);

} // namespace cudacheck
