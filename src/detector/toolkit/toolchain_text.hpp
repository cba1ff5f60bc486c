#pragma once

#include "cudacheck/detector/toolkit/cudnn_number.hpp"
#include "cudacheck/model/toolchain.hpp"

#include <optional>
#include <string_view>
#include <vector>

// What toolkits, compilers and cuDNN say of themselves. Each reader ignores the text around what it looks for.
namespace cudacheck {

/// From `nvcc -V`: 13.0.88. Old releases number nvcc apart ("release 2.3, V0.2.1221") and give the release.
std::optional<Version> parse_nvcc_version(std::string_view text);
/// From a toolkit's `version.json`: nvcc's version, else the release's.
std::optional<Version> parse_version_json(std::string_view text);
/// From a toolkit's `version.txt`.
std::optional<Version> parse_version_txt(std::string_view text);
/// From `nvcc --list-gpu-code`, sorted. Empty if the text holds anything else.
std::vector<ComputeCapability> parse_gpu_code_list(std::string_view text);
/// From `host_config.h`. Empty if it sets no limit.
std::optional<CompilerLimits> parse_host_config(std::string_view text);

/// The kind and version from `gcc --version` or `clang --version`.
std::optional<Compiler> parse_compiler_banner(std::string_view text);

/// From the `#define` lines of `cudnn_version.h` or an old `cudnn.h`.
std::optional<Version> parse_cudnn_header(std::string_view text);

} // namespace cudacheck
