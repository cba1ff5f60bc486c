#include "support/wine_prefix.hpp"

#include "cudacheck/core/path.hpp"
#include "cudacheck/host/writable_host.hpp"
#include "host/win32_windows.hpp"
#include "support/program.hpp"

#include <cstdlib>

namespace cudacheck::testing {
namespace {

using win32::widen;

HKEY hive_of(const std::string& key) { return key.starts_with("HKLM") ? HKEY_LOCAL_MACHINE : HKEY_CURRENT_USER; }

std::wstring below_hive(const std::string& key) { return widen(after(key, "\\").value_or("")); }

void store(const std::string& key, const std::string& name, DWORD type, const void* data, std::size_t size) {
    EXPECT_EQ(RegSetKeyValueW(hive_of(key), below_hive(key).c_str(), widen(name).c_str(), type, data,
                              static_cast<DWORD>(size)),
              ERROR_SUCCESS)
        << key;
}

} // namespace

std::string place_fake_tool(const std::string& path) {
    EXPECT_TRUE(make_native_writable_host()->make_folder(parent_path(path)));
    EXPECT_TRUE(CopyFileW(widen(built_file("tests/fake_tool.exe")).c_str(), widen(path).c_str(), FALSE)) << path;
    return path;
}

void InWinePrefix::SetUp() {
    const bool is_wine = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr;
    if (!is_wine || std::getenv("CUDACHECK_TEST_PREFIX") == nullptr) {
        GTEST_SKIP() << "This test changes the system, so it runs only through scripts/test-windows.";
    }
}

void InWinePrefix::TearDown() {
    for (const auto& [key, name] : values_) {
        RegDeleteKeyValueW(hive_of(key), below_hive(key).c_str(), widen(name).c_str());
    }
    for (const std::string& key : keys_) {
        RegDeleteTreeW(hive_of(key), below_hive(key).c_str());
    }
    for (const std::string& file : files_) {
        // A child that was ended a moment ago may still hold it.
        for (int tries = 0; tries < 200 && !make_native_writable_host()->remove(file); ++tries) {
            Sleep(50);
        }
    }
}

void InWinePrefix::set_text(const std::string& key, const std::string& name, const std::string& text) {
    const std::wstring wide = widen(text);
    store(key, name, contains(text, "%") ? REG_EXPAND_SZ : REG_SZ, wide.c_str(), (wide.size() + 1) * sizeof(wchar_t));
    values_.emplace_back(key, name);
}

void InWinePrefix::set_number(const std::string& key, const std::string& name, unsigned number) {
    store(key, name, REG_DWORD, &number, sizeof number);
    values_.emplace_back(key, name);
}

void InWinePrefix::own_key(const std::string& key) { keys_.push_back(key); }

std::string InWinePrefix::system_file(const std::string& name) {
    return files_.emplace_back(join_path(win32::narrow(win32::text_from(GetSystemDirectoryW)), name));
}

} // namespace cudacheck::testing
