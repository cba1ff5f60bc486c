#pragma once

#include "cudacheck/app/journal.hpp"
#include "cudacheck/host/host.hpp"
#include "cudacheck/host/writable_host.hpp"

#include <string>
#include <vector>

// Where installs and fixes keep their files.
namespace cudacheck::install_state {

/// After this many days, somebody has likely changed the machine by other means.
inline constexpr int journal_lifetime = 30;

std::string journal_path(const Host& host);
/// That one and all that are closed, the newest first.
std::vector<std::string> journal_paths(const Host& host);
/// The journal's copy of the program that brings Python packages back, and what that calls its run.
std::string undo_program(const Journal& journal);
std::string run_name(const Journal& journal);
/// The one that the user named, else the cache. Throws an `InputError` if it is a file.
std::string download_folder(const Host& host, const std::string& named);
/// Identifies the machine by facts that no install changes, since one home folder may serve many machines.
std::string machine_text(const Host& host, const System& system);
/// With a leading `~/` replaced by the home folder, and a relative path below the working folder.
std::string full_path(const Host& host, const std::string& path);
/// Differs after each restart of the machine. Empty when not known.
std::string boot_id(const Host& host);

/// Makes the folder of a new install. A journal that it replaces is moved there, so that none is ever lost.
Result<std::string> open_folder(const Host& host, WritableHost& disk);

} // namespace cudacheck::install_state
