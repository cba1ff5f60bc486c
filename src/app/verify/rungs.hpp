#pragma once

#include "cudacheck/app/verify.hpp"

#include <string>
#include <vector>

namespace cudacheck::ladder {

struct DriverRung {
    Rung rung;
    /// Of the GPUs on which the addition worked, each once.
    std::vector<ComputeCapability> capabilities;
};

/// What the rungs after the first work with.
struct Site {
    const Workbench& bench;
    WritableHost& disk;
    const VerifyOptions& options;
    const Machine& machine;
    const DriverRung& driver;
    /// A temporary folder, or why there is none.
    const Result<std::string>& scratch;

    bool gpu_works() const { return driver.rung.outcome == Rung::Outcome::Passed; }
    /// A command with the deadline of compilers and frameworks, whose first start can take minutes.
    Command slow_command(std::vector<std::string> arguments) const;
    /// Writes a file into the temporary folder, and gives its path.
    Result<std::string> write(std::string_view name, std::string_view content) const;
};

DriverRung try_driver(const Host& host, const VerifyOptions& options);
Rung try_toolkit(const Site& site);
/// Only for Windows.
Rung try_msbuild(const Site& site);
Rung try_cudnn(const Site& site);
Rung try_framework(const Site& site, Framework framework);

/// A rung that was skipped because the user did not choose what it would run.
Rung not_run(Rung::Kind kind, const std::string& what);
/// `what` names the program or the act, and the detail adds how it ended.
Rung failed_by(Rung::Kind kind, const std::string& what, const ProcessResult& result);
/// What follows "passed " on the last line that starts so.
std::optional<std::string> words_of_success(const ProcessResult& result);

/// The findings that explain the failed rungs. There is an error for each.
std::vector<Finding> causes_of_failure(const Workbench& bench, const Machine& machine, const Needs& needs,
                                       const std::vector<Rung>& rungs);
/// What keeps the rest from passing: a probe that failed, a broken environment, and what was found and not run.
std::vector<Finding> open_questions(const Site& site, const std::vector<Rung>& rungs);

} // namespace cudacheck::ladder
