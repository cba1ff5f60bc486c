#pragma once

#include "cudacheck/core/machine.hpp"
#include "cudacheck/host/host.hpp"

// `may_run` for the things that variables and `--python` can name. `python` is the environment under examination.
namespace cudacheck {

bool may_run_nvcc(const Host& host, const Toolkit& toolkit, const std::optional<PythonEnvironment>& python);
bool may_load_cudnn(const Host& host, const std::string& library, const std::optional<PythonEnvironment>& python);

} // namespace cudacheck
