#pragma once

#include "cudacheck/model/gpu_code.hpp"

#include <string>
#include <string_view>
#include <vector>

// The program that `verify` compiles, and the projects that build it.
namespace cudacheck::verification::sample {

constexpr std::string_view source_name = "vector_add.cu";

/// It prints "passed on N GPUs" and exits with 0, or names what failed.
std::string_view source();
std::string cmake_project(const std::vector<ComputeCapability>& gpus);
/// Whether `text` is what `cmake_project` gives for some GPUs.
bool is_unchanged_cmake_project(const std::string& text);
/// For the build rules of one toolkit. It puts `vector_add.exe` in the folder `msbuild` beside it.
std::string msbuild_project(const Version& cuda, const std::vector<ComputeCapability>& gpus);

} // namespace cudacheck::verification::sample
