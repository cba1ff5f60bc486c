#pragma once

#include "cudacheck/matrix/checks/checks.hpp"
#include "cudacheck/matrix/rules/rules.hpp"
#include "cudacheck/matrix/rules/toolkit_in_use.hpp"

#include <string>
#include <vector>

// How much a fault in a toolkit or a framework matters to this user.
namespace cudacheck::checks {

/// An error if a toolkit was asked for, or if its nvcc is on `PATH` and CUDA work has nothing else to use.
Severity toolkit_severity(const Situation& situation, const Toolkit& toolkit);

/// Asked for, itself or as the PyTorch of something that was.
bool is_requested(const Needs& needs, const Framework& framework);
/// An error, unless the user asked for other frameworks only, or nothing shows that this one is meant for the GPU.
Severity framework_severity(const Situation& situation, const InstalledFramework& installed);
/// The installed CUDA builds of known frameworks. Where no NVIDIA GPU exists, only the requested ones.
std::vector<const InstalledFramework*> cuda_frameworks(const Situation& situation);

bool has_nvidia_gpu(const Machine& machine);
/// One GPU for each known capability, a visible one where there is one.
std::vector<const Gpu*> distinct_gpus(const Machine& machine);
/// At most a warning for a GPU that the user has hidden in favour of another.
Severity severity_on(const Machine& machine, const Gpu& gpu, Severity severity);
Severity at_most(Severity limit, Severity severity);

/// For `Finding::places`. `item` must be one of the inventory's own.
template <typename T>
std::size_t place_of(const Inventory<T>& inventory, const T& item) {
    return static_cast<std::size_t>(&item - inventory.items.data());
}

template <typename T, typename Predicate>
std::vector<std::size_t> places_where(const Inventory<T>& inventory, const Predicate& matches) {
    std::vector<std::size_t> places;
    for (const T& item : inventory) {
        if (matches(item)) {
            places.push_back(place_of(inventory, item));
        }
    }
    return places;
}

} // namespace cudacheck::checks
