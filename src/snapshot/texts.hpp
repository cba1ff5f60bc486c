#pragma once

#include "cudacheck/model/machine.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace cudacheck::snapshot {

/// The value of a snapshot's `kind`, by which it is known amid other text.
constexpr std::string_view kind = "cudacheck-snapshot";

using TextVisitor = std::function<void(std::string_view key, std::string& text)>;
/// Every piece of text in a machine, with the key of its field.
void each_text(Machine& machine, const TextVisitor& visit);
void each_dependency(Machine& machine, const std::function<void(Dependency&)>& visit);

/// Whether the field holds a sentence, of a tool's or of cudacheck's own.
bool is_message_key(std::string_view key);

constexpr bool is_word_character(char c) { return is_alphanumeric(c) || c == '-' || c == '_'; }

} // namespace cudacheck::snapshot
