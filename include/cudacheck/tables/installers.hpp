#pragma once

#include "cudacheck/model/download.hpp"
#include "cudacheck/model/system.hpp"
#include "cudacheck/tables/repositories.hpp"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

class JsonField;

/// A runfile or Windows installer that holds a whole toolkit.
struct ToolkitInstaller {
    Version cuda;
    CpuArch arch = CpuArch::X86_64;
    Download download;
};

/// The local apt repositories of one release.
struct LocalDeb {
    Version cuda;
    std::string folder;
    /// With `{repository}` and Debian's `{arch}`.
    std::string file;
};

struct DriverRunfile {
    Version driver;
    CpuArch arch = CpuArch::X86_64;
    Download download;
    // The option that picks the kernel modules. Empty where there is no choice, or for the default.
    std::string open_option;
    std::string proprietary_option;
};

struct InstallerTable {
    static constexpr std::string_view file = "installers.json";
    static InstallerTable parse(const JsonField& root);

    // Each oldest first.
    std::vector<ToolkitInstaller> runfiles;
    std::vector<ToolkitInstaller> exes;
    std::vector<LocalDeb> debs;
    std::vector<DriverRunfile> drivers;
    /// WSL's `LocalDeb::file`, with `{cuda}` and `{series}` too.
    std::string wsl_deb;
    /// MD5 by file name.
    std::map<std::string, std::string, std::less<>> deb_checksums;

    const ToolkitInstaller* runfile(const Version& cuda, CpuArch arch) const;
    const ToolkitInstaller* exe(const Version& cuda, CpuArch arch) const;
    std::optional<Download> local_deb(const Version& cuda, const Repository& repository) const;
    const DriverRunfile* driver(int branch, CpuArch arch) const;
};

} // namespace cudacheck
