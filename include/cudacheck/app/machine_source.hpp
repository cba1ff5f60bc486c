#pragma once

#include "cudacheck/app/context.hpp"
#include "cudacheck/detector/detect.hpp"
#include "cudacheck/model/machine.hpp"

#include <string>
#include <vector>

namespace cudacheck {

/// Which machine a command is about, in the user's own words. Empty means not given.
struct MachineSource {
    DetectOptions detect;
    /// A snapshot or a paste.
    std::string from;
    /// Describes another machine: nothing is read from this one.
    std::string os;
    // These override single facts.
    std::string arch;
    std::vector<std::string> gpus;
    std::string driver;
    std::string python_version;
    /// Without this, nothing is said of a Python version that had to be assumed.
    bool python_matters = true;
};

struct SourcedMachine {
    Machine machine;
    /// Whole sentences on what the user left out.
    std::vector<std::string> assumptions;
};

/// The GPU that a `--gpu` value names. Throws an `InputError` that offers the nearest name.
Gpu describe_gpu(std::string_view text, const Tables& tables);
/// The driver that a `--driver` value names: a version, a branch, or "none". Throws an `InputError`.
Driver describe_driver(std::string_view text, const Tables& tables);

/// Puts the single facts that `source` names in the place of the machine's own. Throws an `InputError`.
void override_facts(Machine& machine, const MachineSource& source, const Tables& tables);

/// Throws an `InputError` for a value that means nothing or a file that cannot be read.
SourcedMachine load_machine(const Context& context, const MachineSource& source);

} // namespace cudacheck
