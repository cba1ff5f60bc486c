#include "cudacheck/core/path.hpp"
#include "cudacheck/host/shared_library.hpp"
#include "host/win32_windows.hpp"

namespace cudacheck {

Result<SharedLibrary> SharedLibrary::load(const std::string& name) {
    // Never by the usual search, which would take a DLL from the downloads folder that this program lies in.
    const std::string system_folder = win32::narrow(win32::text_from(GetSystemDirectoryW));
    const std::wstring file = win32::wide_path(normal_path(join_path(system_folder, name)));
    HMODULE module =
        LoadLibraryExW(file.c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32 | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
    if (module == nullptr) {
        Error error = win32::error_from(name);
        // The code is the same for a missing file and for a missing dependency.
        const bool missing = GetFileAttributesW(file.c_str()) == INVALID_FILE_ATTRIBUTES;
        error.kind = missing ? Error::Kind::NotFound : Error::Kind::Other;
        return error;
    }
    return SharedLibrary(module);
}

void* SharedLibrary::symbol(const char* name) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

std::string SharedLibrary::path() const {
    return win32::narrow(win32::text_from(
        [&](wchar_t* buffer, DWORD size) { return GetModuleFileNameW(static_cast<HMODULE>(handle_), buffer, size); }));
}

} // namespace cudacheck
