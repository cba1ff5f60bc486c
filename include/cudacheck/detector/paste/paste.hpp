#pragma once

#include "cudacheck/model/machine.hpp"
#include "cudacheck/tables/tables.hpp"

#include <cstddef>
#include <string_view>
#include <vector>

namespace cudacheck {

constexpr std::size_t largest_paste = std::size_t{256} << 20U;

/// The machine that some tools' output describes, in any encoding and any mix. What it does not show is unobserved.
Machine read_paste(std::string_view bytes, const Tables& tables);

/// The same, unless the text holds a snapshot: then that, with the known messages in the rest of the text.
/// Throws an `InputError` that starts with `name` if the snapshot is broken.
Machine read_snapshot_or_paste(std::string_view bytes, const std::string& name, const Tables& tables);

/// Only the known messages in a program's output, for a machine whose facts are known better.
std::vector<Symptom> find_symptoms(std::string_view bytes, const Tables& tables);

/// Gives such a machine those messages, and the failure in the output that none of them covers.
void add_output(Machine& machine, std::string_view bytes, const Tables& tables);

/// Whether a GPU, a driver, a toolkit, cuDNN or a framework was seen.
bool shows_anything(const Machine& machine);

} // namespace cudacheck
