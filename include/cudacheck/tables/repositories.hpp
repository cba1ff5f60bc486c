#pragma once

#include "cudacheck/model/system.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

class JsonField;

/// One of NVIDIA's apt or rpm repositories. It may hold more than is listed here.
struct Repository {
    /// "ubuntu2204"
    std::string name;
    CpuArch arch = CpuArch::X86_64;
    /// Its folder, without a final slash.
    std::string url;
    Constraint toolkits;
    // Empty when it is not known to hold any.
    std::optional<Constraint> driver_branches;
    std::optional<Constraint> cudnns;
};

/// The packages of some cuDNN releases, with `{cudnn}` for the release and `{cuda}` for CUDA's major version.
struct CudnnPackages {
    Constraint releases;
    /// Empty when the names are those of every major version.
    std::optional<int> cuda_major;
    std::vector<std::string> deb;
    std::vector<std::string> rpm;
};

struct RepositoryTable {
    static constexpr std::string_view file = "repositories.json";
    static RepositoryTable parse(const JsonField& root);
    /// The repository for Ubuntu under WSL, which holds no driver.
    static constexpr std::string_view wsl_name = "wsl-ubuntu";

    /// The package that adds an apt repository. Its name is the same in each, and its content is not.
    std::string keyring;
    std::vector<Repository> repositories;
    std::vector<CudnnPackages> cudnn;

    const Repository* find(std::string_view name, CpuArch arch) const;
};

} // namespace cudacheck
