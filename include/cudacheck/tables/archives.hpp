#pragma once

#include "cudacheck/model/download.hpp"
#include "cudacheck/model/system.hpp"

#include <optional>
#include <string_view>
#include <vector>

// NVIDIA's redistributable archives, which need neither an installer nor a login.
namespace cudacheck {

class JsonField;

enum class ArchivePlatform { LinuxX86_64, LinuxSbsa, WindowsX86_64 };
constexpr auto spellings(ArchivePlatform /*tag*/) { return spelled("linux-x86_64", "linux-sbsa", "windows-x86_64"); }

/// Empty for a system that the tables have no archives for, such as a Jetson.
std::optional<ArchivePlatform> archive_platform(const System& system);

struct ToolkitArchives {
    Version version;
    ArchivePlatform platform = ArchivePlatform::LinuxX86_64;
    /// The compiler, the runtime and the libraries; no profiler, debugger or driver.
    std::vector<Download> components;
};

struct ToolkitArchiveTable {
    static constexpr std::string_view file = "toolkit-archives.json";
    static ToolkitArchiveTable parse(const JsonField& root);

    /// Oldest first.
    std::vector<ToolkitArchives> releases;

    const ToolkitArchives* find(const Version& version, const System& system) const;
};

struct CudnnArchive {
    Version version;
    int cuda_major = 0;
    ArchivePlatform platform = ArchivePlatform::LinuxX86_64;
    Download download;
};

struct CudnnArchiveTable {
    static constexpr std::string_view file = "cudnn-archives.json";
    static CudnnArchiveTable parse(const JsonField& root);

    /// Oldest first.
    std::vector<CudnnArchive> archives;

    /// The newest whose version starts with `version`.
    const CudnnArchive* find(const Version& version, int cuda_major, const System& system) const;
};

} // namespace cudacheck
