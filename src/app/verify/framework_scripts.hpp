#pragma once

#include "cudacheck/model/python.hpp"

#include <optional>
#include <string>

namespace cudacheck::ladder {

/// A Python program that has the framework compute a matrix product and a convolution on the GPU, compares them
/// with plain Python's, and prints "passed on DEVICE". Empty for a framework that computes nothing by itself.
std::optional<std::string> framework_script(Framework framework);

} // namespace cudacheck::ladder
