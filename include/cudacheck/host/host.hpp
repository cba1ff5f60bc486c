#pragma once

#include "cudacheck/core/bytes.hpp"
#include "cudacheck/core/date.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/host/process/process.hpp"
#include "cudacheck/model/system.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

struct FileInfo {
    enum class Kind { File, Folder, Device, Other };
    Kind kind = Kind::File;
    std::uint64_t size = 0;
    /// Seconds since 1970.
    std::int64_t modified = 0;
    // POSIX only.
    unsigned mode = 0;
    unsigned group = 0;
    unsigned owner = 0;
};

enum class Access { Read, ReadWrite, Execute };

/// What the OS says of itself and of this process.
struct HostIdentity {
    OsFamily family = OsFamily::Linux;
    CpuArch arch = CpuArch::X86_64;
    /// `uname -r`, or Windows' "10.0.22631".
    std::string kernel;
    std::optional<Version> glibc;
    std::string host_name;
    bool is_root = false;
    std::vector<unsigned> groups;
    /// This program's file.
    std::string executable;
    std::string working_folder;
    /// POSIX only.
    unsigned user = 0;
};

/// A device as Windows' Device Manager knows it.
struct PnpDevice {
    /// "PCI\\VEN_10DE&DEV_28E0&...\\4&1F2E&0&0008", which is also its key below the registry's `Enum`.
    std::string id;
    /// Device Manager's error code. 0 when it works.
    int problem = 0;
};

/// The machine, to look at and never to change. Safe to call from several threads.
class Host {
public:
    static constexpr std::size_t default_read_limit = std::size_t{16} << 20U;

    virtual ~Host() = default;
    virtual const HostIdentity& identity() const = 0;
    virtual Date today() const = 0;
    virtual std::optional<std::string> variable(std::string_view name) const = 0;

    /// Follows links.
    virtual Result<FileInfo> stat(const std::string& path) const = 0;
    virtual bool can(Access access, const std::string& path) const = 0;
    /// Regular files only, so that a FIFO cannot block it. A file longer than `limit` is an error.
    virtual Result<std::string> read_up_to(const std::string& path, std::size_t limit) const = 0;
    virtual Result<std::unique_ptr<ByteSource>> open(const std::string& path) const = 0;
    /// The names in a folder, in any order.
    virtual Result<std::vector<std::string>> entries(const std::string& folder) const = 0;
    /// The absolute path with every link resolved.
    virtual Result<std::string> resolve(const std::string& path) const = 0;
    /// The paths whose file system has not answered in time. Only a `BoundedHost` knows of any.
    virtual std::vector<std::string> unanswered() const { return {}; }

    /// Runs a program that only reports, with no input. It and its children are ended at the deadline.
    virtual ProcessResult run(const Command& command) const = 0;

    // The Windows registry, with keys such as "HKLM\\SOFTWARE\\NVIDIA Corporation". Elsewhere nothing is found.
    /// Numbers come in decimal, and variables in a value are not expanded.
    virtual Result<std::string> registry_value(const std::string& key, const std::string& name) const;
    virtual Result<std::vector<std::string>> registry_keys(const std::string& key) const;
    /// Windows only: the PCI devices that are plugged in now. The registry also remembers removed ones.
    virtual Result<std::vector<PnpDevice>> pci_devices() const;

    Result<std::string> read(const std::string& path) const { return read_up_to(path, default_read_limit); }
    bool exists(const std::string& path) const { return static_cast<bool>(stat(path)); }
    bool is_file(const std::string& path) const;
    bool is_folder(const std::string& path) const;
    bool is_windows() const { return identity().family == OsFamily::Windows; }
    /// The entries of a variable such as `PATH`, each once and in order. An empty entry is the working folder.
    std::vector<std::string> search_path(std::string_view name) const;
    /// The first program of this name on `PATH`. On Windows `.exe`, `.bat` and `.cmd` are tried.
    std::optional<std::string> which(std::string_view name) const;
    /// The names in a folder, sorted.
    Result<std::vector<std::string>> list(const std::string& folder) const;
    /// The paths in `folder` whose names start with `prefix`, sorted.
    std::vector<std::string> children(const std::string& folder, std::string_view prefix = "") const;
};

/// This machine. With `CUDACHECK_SYSROOT` set (POSIX only), absolute paths are looked up below that folder.
std::unique_ptr<Host> make_native_host();

} // namespace cudacheck
