#pragma once

#include "cli/command.hpp"

namespace cudacheck::cli {

/// "-o, --output FILE"
std::string synopsis_of(const Option& option);
/// "cudacheck inspect [OPTIONS] PATH..."
std::string usage_of(const Subcommand& command);

std::string program_help(const std::vector<Subcommand>& commands, const Style& style);
std::string command_help(const Subcommand& command, const Style& style);

} // namespace cudacheck::cli
