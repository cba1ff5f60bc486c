#pragma once

#include "cudacheck/model/machine.hpp"
#include "cudacheck/tables/tables.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the names and versions of installed packages tell, whether they were read from disk or from a paste.
namespace cudacheck {

/// What a wheel's `+local` tail or conda's build string says.
struct BuildTag {
    Backend backend = Backend::Unknown;
    std::optional<Version> cuda;
    std::optional<Version> cudnn;
};

/// "cu126", "cpu", "rocm6.2", "cuda11.cudnn86", "py3.9_cuda11.3_cudnn8.2.0_0", "cuda130_mkl_py312_h1234_300".
BuildTag parse_build_tag(std::string_view tag);
/// CUDA's digits as names run them together: "126" is 12.6, "92" is 9.2, and "12" or "12x" is 12.
std::optional<Version> cuda_from_digits(std::string_view digits);

/// The distribution that provides a framework, with what its name and build tag say. Unknown stays unknown.
/// Only a `complete` list can show that a plugin or a library is not there.
std::vector<InstalledFramework> frameworks_named_in(const Inventory<Package>& packages, const Tables& tables);

/// Fills in what follows from the rest of the list and from the tables: the build's name, the CUDA of a default
/// wheel, and `has_own_cuda`.
void complete_framework(InstalledFramework& framework, const Inventory<Package>& packages, const System& system,
                        const Tables& tables);

/// The cuDNN that each of NVIDIA's cuDNN wheels in the list holds, without paths.
std::vector<Cudnn> cudnn_wheels_in(const Inventory<Package>& packages);

} // namespace cudacheck
