#pragma once

#include "cudacheck/host/process/process.hpp"
#include "host/process/descriptor_posix.hpp"

#include <string>
#include <vector>

// What starting any program takes.
namespace cudacheck::posix {

/// Both ends are empty when no descriptor is free. No program inherits them.
struct Pipe {
    Descriptor reader;
    Descriptor writer;

    Pipe();
};

/// This process's variables with the command's changes, each as "NAME=value".
std::vector<std::string> environment_for(const Command& command);
/// Ends with a null pointer.
std::vector<char*> pointers_to(std::vector<std::string>& strings);

} // namespace cudacheck::posix
