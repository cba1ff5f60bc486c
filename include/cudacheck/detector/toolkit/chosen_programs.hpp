#pragma once

#include "cudacheck/host/host.hpp"
#include "cudacheck/model/machine.hpp"

// `may_run` for the things that variables and `--python` can name. `python` is the environment that is being checked.
namespace cudacheck {

bool may_run_nvcc(const Host& host, const Toolkit& toolkit, const std::optional<PythonEnvironment>& python);
bool may_load_cudnn(const Host& host, const std::string& library, const std::optional<PythonEnvironment>& python);

} // namespace cudacheck
