#pragma once

#include "cudacheck/model/driver.hpp"
#include "cudacheck/model/system.hpp"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

class JsonField;

/// How a family of distributions names what CUDA needs. What is empty is not known or not needed.
struct Packaging {
    std::string name;
    /// The os-release ids that it serves when their release has no row.
    std::vector<std::string> ids;
    PackageTool tool = PackageTool::None;

    std::string compiler;
    // With `{gcc}` for the major version.
    std::string other_compiler;
    std::string other_compiler_path;
    std::string zlib;

    /// With `{kernel}` for the running kernel.
    std::string headers;
    /// In place of `headers`, by a word in the kernel's release: "uek".
    std::map<std::string, std::string> variant_headers;
    /// The headers of the newest kernel, where a repository soon drops those of the running one.
    std::vector<std::string> newest_headers;
    /// What builds kernel modules.
    std::vector<std::string> module_tools;
    /// The package that adds the repository which holds DKMS.
    std::string dkms_repository;
    // What DKMS signs modules with.
    std::string signing_key;
    std::string signing_certificate;

    // What NVIDIA's packages need: an apt component, a package, a dnf repository by os-release id.
    std::string component;
    std::string prerequisite;
    std::map<std::string, std::string> extra_repositories;

    /// Debian's own driver: its packages, and the apt components that hold them.
    std::vector<std::string> non_free_packages;
    std::vector<std::string> non_free_components;

    /// A runfile would break this system.
    bool own_driver_only = false;
    /// How a person installs driver `{branch}` with `{flavour}` modules.
    std::string advice;
};

/// A driver in NVIDIA's repositories. Names hold `{branch}`.
struct DriverPackages {
    std::vector<std::string> packagings;
    Constraint branches;
    ModuleFlavour flavour = ModuleFlavour::Open;
    /// The package to install first, which holds the branch or makes it possible to.
    std::string pin;
    /// dnf's module stream, or its pattern for versionlock.
    std::string stream;
    std::string lock;
    std::vector<std::string> packages;
};

/// Names hold `{branch}`, and `{driver}` for as much of the driver's version as is known.
struct FabricManagerPackages {
    Constraint branches;
    std::vector<std::string> deb;
    std::vector<std::string> rpm;
};

struct PackagingTable {
    static constexpr std::string_view file = "packaging.json";
    static PackagingTable parse(const JsonField& root);

    std::vector<Packaging> packagings;
    std::vector<DriverPackages> drivers;
    std::vector<FabricManagerPackages> fabric_managers;

    const Packaging* find(std::string_view name) const;
    const DriverPackages* driver(const Packaging& packaging, int branch, ModuleFlavour flavour) const;
    const FabricManagerPackages* fabric_manager(int branch) const;
};

} // namespace cudacheck
