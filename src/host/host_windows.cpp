#include "cudacheck/core/path.hpp"
#include "cudacheck/host/host.hpp"
#include "cudacheck/host/shared_library.hpp"
#include "host/registry_windows.hpp"
#include "host/win32_windows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

namespace cudacheck {
namespace {

using win32::error_from;
using win32::Handle;
using win32::narrow;
using win32::open_existing;
using win32::text_from;
using win32::wide_path;

constexpr unsigned word_bits = 32;

std::uint64_t joined(DWORD high, DWORD low) { return std::uint64_t{high} << word_bits | low; }

/// From either of Windows' two records of a file, whose fields have the same names.
template <typename Record>
FileInfo info_from(const Record& record) {
    constexpr std::uint64_t ticks_a_second = 10'000'000;
    constexpr std::int64_t seconds_from_1601_to_1970 = 11'644'473'600;
    const std::uint64_t ticks = joined(record.ftLastWriteTime.dwHighDateTime, record.ftLastWriteTime.dwLowDateTime);
    return {(record.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileInfo::Kind::Folder : FileInfo::Kind::File,
            joined(record.nFileSizeHigh, record.nFileSizeLow),
            static_cast<std::int64_t>(ticks / ticks_a_second) - seconds_from_1601_to_1970};
}

class FileBytes final : public ByteSource {
public:
    explicit FileBytes(Handle file) : file_(std::move(file)) {
        LARGE_INTEGER size{};
        size_ = GetFileSizeEx(file_.get(), &size) != 0 ? static_cast<std::uint64_t>(size.QuadPart) : 0;
    }

    std::uint64_t size() const override { return size_; }

    std::string read(std::uint64_t offset, std::size_t count) const override {
        std::string bytes(offset < size_ ? std::min<std::uint64_t>({count, size_ - offset, MAXDWORD}) : 0, '\0');
        OVERLAPPED place{};
        place.Offset = static_cast<DWORD>(offset);
        place.OffsetHigh = static_cast<DWORD>(offset >> word_bits);
        DWORD got = 0;
        const bool was_read = ReadFile(file_.get(), bytes.data(), static_cast<DWORD>(bytes.size()), &got, &place) != 0;
        bytes.resize(was_read ? got : 0);
        return bytes;
    }

private:
    Handle file_;
    std::uint64_t size_ = 0;
};

template <typename Function>
Function* system_function(const std::string& library, const char* name) {
    const Result<SharedLibrary> loaded = SharedLibrary::load(library);
    return loaded ? loaded->function<Function>(name) : nullptr;
}

/// `GetVersionEx` would answer with whatever the program's manifest allows.
std::string windows_version() {
    auto* const get_version = system_function<LONG WINAPI(OSVERSIONINFOW*)>("ntdll.dll", "RtlGetVersion");
    OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof(OSVERSIONINFOW)};
    if (get_version == nullptr || get_version(&version) != 0) {
        return "";
    }
    return fmt::format("{}.{}.{}", version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber);
}

/// The machine's own, also where this program runs under emulation.
CpuArch native_arch() {
    auto* const machines = system_function<BOOL WINAPI(HANDLE, USHORT*, USHORT*)>("kernel32.dll", "IsWow64Process2");
    USHORT emulated = 0;
    USHORT native = IMAGE_FILE_MACHINE_AMD64;
    if (machines != nullptr) {
        machines(GetCurrentProcess(), &emulated, &native);
    }
    return native == IMAGE_FILE_MACHINE_AMD64   ? CpuArch::X86_64
           : native == IMAGE_FILE_MACHINE_ARM64 ? CpuArch::Aarch64
                                                : CpuArch::Other;
}

/// False for an administrator whose terminal is not elevated.
bool is_elevated() {
    std::array<BYTE, SECURITY_MAX_SID_SIZE> administrators{};
    auto size = static_cast<DWORD>(administrators.size());
    BOOL member = FALSE;
    return CreateWellKnownSid(WinBuiltinAdministratorsSid, nullptr, administrators.data(), &size) != 0 &&
           CheckTokenMembership(nullptr, administrators.data(), &member) != 0 && member != 0;
}

HostIdentity read_identity() {
    HostIdentity identity{.family = OsFamily::Windows, .arch = native_arch(), .kernel = windows_version()};
    identity.host_name = narrow(text_from([](wchar_t* buffer, DWORD size) {
        return GetComputerNameExW(ComputerNameDnsHostname, buffer, &size) != 0 ? size : 0;
    }));
    identity.is_root = is_elevated();
    identity.executable =
        narrow(text_from([](wchar_t* buffer, DWORD size) { return GetModuleFileNameW(nullptr, buffer, size); }));
    identity.working_folder =
        narrow(text_from([](wchar_t* buffer, DWORD size) { return GetCurrentDirectoryW(size, buffer); }));
    return identity;
}

class WindowsHost final : public Host {
public:
    const HostIdentity& identity() const override { return identity_; }

    Date today() const override {
        constexpr std::time_t seconds_a_day = 86400;
        return {static_cast<int>(std::time(nullptr) / seconds_a_day)};
    }

    std::optional<std::string> variable(std::string_view name) const override {
        const std::wstring wide = win32::widen(name);
        if (GetEnvironmentVariableW(wide.c_str(), nullptr, 0) == 0) {
            return std::nullopt;
        }
        return narrow(text_from(
            [&](wchar_t* buffer, DWORD size) { return GetEnvironmentVariableW(wide.c_str(), buffer, size); }));
    }

    Result<FileInfo> stat(const std::string& path) const override {
        WIN32_FILE_ATTRIBUTE_DATA entry{};
        if (GetFileAttributesExW(wide_path(path).c_str(), GetFileExInfoStandard, &entry) == 0) {
            return error_from(path);
        }
        if ((entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) {
            return info_from(entry);
        }
        // The Store's aliases, such as its python.exe, cannot be opened, and so never count as files.
        const Handle file = open_existing(path, FILE_READ_ATTRIBUTES);
        BY_HANDLE_FILE_INFORMATION target{};
        if (!file || GetFileInformationByHandle(file.get(), &target) == 0) {
            return error_from(path);
        }
        return info_from(target);
    }

    bool can(Access access, const std::string& path) const override {
        return static_cast<bool>(
            open_existing(path, access == Access::ReadWrite ? GENERIC_READ | GENERIC_WRITE : GENERIC_READ));
    }

    Result<std::string> read_up_to(const std::string& path, std::size_t limit) const override {
        const Result<Handle> file = open_regular(path);
        return file ? win32::read_all(file->get(), path, limit) : file.error();
    }

    Result<std::unique_ptr<ByteSource>> open(const std::string& path) const override {
        Result<Handle> file = open_regular(path);
        if (!file) {
            return file.error();
        }
        return std::unique_ptr<ByteSource>(std::make_unique<FileBytes>(std::move(*file)));
    }

    Result<std::vector<std::string>> entries(const std::string& folder) const override {
        WIN32_FIND_DATAW entry{};
        HANDLE search = FindFirstFileExW(wide_path(join_path(folder, "*")).c_str(), FindExInfoBasic, &entry,
                                         FindExSearchNameMatch, nullptr, FIND_FIRST_EX_LARGE_FETCH);
        if (search == INVALID_HANDLE_VALUE) {
            return error_from(folder);
        }
        std::vector<std::string> names;
        do {
            if (std::string name = narrow(entry.cFileName); name != "." && name != "..") {
                names.push_back(std::move(name));
            }
        } while (FindNextFileW(search, &entry) != 0);
        FindClose(search);
        return names;
    }

    Result<std::string> resolve(const std::string& path) const override {
        const Handle file = open_existing(path, FILE_READ_ATTRIBUTES);
        if (!file) {
            return error_from(path);
        }
        const std::string real = narrow(text_from(
            [&](wchar_t* buffer, DWORD size) { return GetFinalPathNameByHandleW(file.get(), buffer, size, 0); }));
        if (const auto share = after(real, R"(\\?\UNC\)")) {
            return R"(\\)" + std::string(*share);
        }
        const auto local = after(real, R"(\\?\)");
        // RAM disks and some virtual drives have no final name.
        return local ? std::string(*local) : normal_path(join_path(identity_.working_folder, path));
    }

    ProcessResult run(const Command& command) const override { return run_process(command); }

    Result<std::string> registry_value(const std::string& key, const std::string& name) const override {
        return win32::registry_value(key, name);
    }

    Result<std::vector<std::string>> registry_keys(const std::string& key) const override {
        return win32::registry_keys(key);
    }

    Result<std::vector<PnpDevice>> pci_devices() const override { return win32::pci_devices(); }

private:
    Result<Handle> open_regular(const std::string& path) const {
        Handle file = open_existing(path, GENERIC_READ);
        if (!file) {
            return error_from(path);
        }
        if (GetFileType(file.get()) != FILE_TYPE_DISK || is_folder(path)) {
            return Error{path + ": not a regular file"};
        }
        return file;
    }

    HostIdentity identity_ = read_identity();
};

} // namespace

std::unique_ptr<Host> make_native_host() { return std::make_unique<WindowsHost>(); }

} // namespace cudacheck
