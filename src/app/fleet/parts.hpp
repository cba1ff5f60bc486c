#pragma once

#include "cudacheck/app/context.hpp"
#include "cudacheck/app/fleet.hpp"

#include <functional>

namespace cudacheck::fleet {

struct Arrival {
    /// Its host's name, else its label, else its file's name.
    std::string name;
    /// The file, with the line where that tells snapshots apart.
    std::string source;
    Result<Machine> machine;
};

/// Gives the snapshots in a file, a folder or standard input one by one, holding one at a time.
void read_snapshots(const Context& context, const std::string& path, const std::function<void(Arrival)>& take);

/// Equal for machines of one group.
std::string fingerprint(const Machine& machine);
std::vector<Fleet::Difference> differences(const Machine& usual, const Machine& here);

} // namespace cudacheck::fleet
