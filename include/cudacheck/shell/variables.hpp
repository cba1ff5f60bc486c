#pragma once

#include "cudacheck/shell/lines.hpp"
#include "cudacheck/shell/quote.hpp"

#include <string>

// The lines and files in which Linux shells get variables. Paths in their usual place start with `~/`.
namespace cudacheck::shell {

/// What starts the line that gives a variable its value.
std::string assignment(const std::string& name, Dialect dialect);
/// They make the change in the shell that reads them, whatever its search paths hold by then.
Lines terminal_lines(const action::ChangeVariables& change, Dialect dialect);

std::string startup_file(const User& user);
/// Our file for the lasting changes of one topic, which the start-up file must be made to read.
std::string settings_file(const std::string& topic);
/// The same for a user of fish, which reads it unasked.
std::string fish_settings_file(const std::string& topic, const User& user);
/// What a plan adds to the start-up file, so that the shell reads `file`.
std::string reading_line(const std::string& file);

} // namespace cudacheck::shell
