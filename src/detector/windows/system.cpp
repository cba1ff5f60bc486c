#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "detector/windows/places.hpp"
#include "detector/windows/probes.hpp"

#include <algorithm>

namespace cudacheck::windows {
namespace {

constexpr const char* release_key = R"(HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion)";
constexpr const char* control_key = R"(HKLM\SYSTEM\CurrentControlSet\Control)";
constexpr const char* graphics_key = R"(HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers)";

/// Windows 11 calls itself 10 everywhere but in its build number.
std::optional<Version> release_of(const std::string& kernel) {
    constexpr int first_build_of_11 = 22000;
    const auto version = Version::parse(kernel);
    if (!version || version->major() != 10) {
        return std::nullopt;
    }
    return Version{version->patch() >= first_build_of_11 ? 11 : 10};
}

std::string name_of_release(const Host& host, const std::optional<Version>& release) {
    std::string product = printable(host.registry_value(release_key, "ProductName").value_or("Windows"));
    if (!release || icontains(product, "Server")) {
        return product;
    }
    const std::string update = printable(host.registry_value(release_key, "DisplayVersion").value_or(""));
    return "Windows " + release->str() + (update.empty() ? "" : " " + update);
}

Fact<int> watchdog_seconds(const Host& host) {
    constexpr int default_delay = 2;
    const Result<std::string> delay = host.registry_value(graphics_key, "TdrDelay");
    if (host.registry_value(graphics_key, "TdrLevel").value_or("") == "0") {
        return Fact<int>::absent();
    }
    if (delay.not_found()) {
        return default_delay;
    }
    const auto seconds = parse_integer(delay.value_or(""));
    if (!seconds || *seconds < 0) {
        return Fact<int>::unobserved(delay ? "TdrDelay is not a number" : delay.error().message);
    }
    constexpr std::int64_t a_year = std::int64_t{365} * 86400;
    return static_cast<int>(std::min(*seconds, a_year));
}

Fact<std::string> find_zlibwapi(const Host& host, const Inventory<std::string>& stored) {
    std::vector<std::string> folders{system32(host), parent_path(system32(host))};
    append(folders, host.search_path("PATH"));
    append(folders, stored.items);
    const std::string* found =
        find_first(folders, [&](const std::string& folder) { return has_zlibwapi(host, folder); });
    return found != nullptr ? join_path(*found, "zlibwapi.dll") : Fact<std::string>::absent();
}

} // namespace

Observation look_at_system(const ProbeInput& input) {
    const Host& host = input.host;
    WindowsFacts facts{.stored_path = stored_path(host),
                       .stored_cuda_path = stored_variable(host, "CUDA_PATH"),
                       .watchdog_seconds = watchdog_seconds(host)};
    facts.zlibwapi = find_zlibwapi(host, facts.stored_path);
    const auto release = release_of(host.identity().kernel);
    const bool container = static_cast<bool>(host.registry_value(control_key, "ContainerType"));
    return [facts, release, container, name = name_of_release(host, release),
            home = host.variable("USERPROFILE").value_or("")](Machine& machine) {
        System& system = machine.system;
        system.id = "windows";
        system.version = release;
        system.name = name;
        system.container = container;
        system.glibc = Fact<Version>::absent();
        system.jetson = Fact<Version>::absent();
        system.user.home = home;
        if (system.user.is_root) {
            system.user.can_become_root = true;
        }
        machine.windows = facts;
    };
}

} // namespace cudacheck::windows
