#pragma once

#include "cudacheck/core/json.hpp"
#include "cudacheck/host/process/process.hpp"

#include <string>
#include <vector>

namespace cudacheck::testing {

/// A path below the build folder or the source tree.
std::string built_file(const std::string& relative);
std::string source_file(const std::string& relative);

/// A real folder that is removed at the end of the test.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string path(const std::string& relative = "") const;
    /// Makes its folders too, and gives its path.
    std::string file(const std::string& relative, const std::string& content = "") const;
    /// An executable `/bin/sh` script.
    std::string script(const std::string& relative, const std::string& body) const;
    std::string read(const std::string& relative) const;

private:
    std::string root_;
};

/// The built program, shut off from this machine's CUDA: the scratch folder is its root folder, and its
/// environment holds only `PATH=/usr/bin`, `HOME=/home/user` and what the test adds.
class Sandbox : public Scratch {
public:
    Sandbox();

    void set(const std::string& name, const std::string& value);
    ProcessResult run(const std::vector<std::string>& arguments) const;
    /// Runs with `--json`, and fails the test if the output is not JSON.
    Json json(std::vector<std::string> arguments) const;

private:
    std::vector<std::string> environment_;
};

} // namespace cudacheck::testing
