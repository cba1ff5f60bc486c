#pragma once

#include "cli/command.hpp"

namespace cudacheck::cli {

inline bool is_positional(const Option& option) { return !option.name.starts_with('-'); }

/// The command's own options, then those that every command takes.
std::vector<Option> all_options(const Subcommand& command);

/// Throws an `InputError` that names what is wrong, and the nearest valid option.
Arguments parse_arguments(const Subcommand& command, const std::vector<std::string>& words);

} // namespace cudacheck::cli
