#include "detector/gpu/nvidia_smi_text.hpp"
#include "detector/paste/readers.hpp"
#include "detector/system/system_text.hpp"
#include "detector/windows/probes.hpp"

#include <algorithm>

namespace cudacheck::paste {
namespace {

// What a driver's first number can be. CUDA's versions lie below, and Windows' own form of it too.
constexpr int lowest_branch = 170;
constexpr int highest_branch = 999;

bool is_driver_number(const std::optional<Version>& version) {
    return version && version->size() >= 2 && version->major() >= lowest_branch && version->major() <= highest_branch;
}

/// "550.54.15", "560.94", or as Windows lists that, "32.0.15.6094".
std::optional<Version> driver_named(const Mention& seen) {
    const auto version = seen.version();
    if (version && version->size() == 4) {
        const auto converted = windows::nvidia_driver_version(version->str());
        return is_driver_number(converted) ? converted : std::nullopt;
    }
    return is_driver_number(version) ? version : std::nullopt;
}

std::optional<Version> stated_driver(const Scan& scan) {
    for (const Mention& stated : scan.of(Clue::Kind::Driver)) {
        if (auto version = driver_named(stated); version && !icontains(stated.lead, "minimum")) {
            return version;
        }
    }
    return std::nullopt;
}

std::optional<Version> driver_cuda(const Scan& scan) {
    for (const Mention& stated : scan.of(Clue::Kind::DriverCuda)) {
        if (auto cuda = stated.cuda_release()) {
            return cuda;
        }
    }
    return std::nullopt;
}

/// The version may follow the rest of a package's name: "535-server:amd64  535.183.01-0ubuntu1". Of an upgrade,
/// "(580.105.08-5 -> 590.48.01-1)", it is the later one.
std::optional<Version> version_on_disk(const Mention& seen) {
    const auto parts = words(after(seen.same_line, " -> ").value_or(seen.same_line));
    for (std::size_t index = 0; index < std::min<std::size_t>(parts.size(), 2); ++index) {
        if (auto version = Version::parse_leading(parts[index]); is_driver_number(version)) {
            return version;
        }
    }
    return std::nullopt;
}

/// What is on disk, from dpkg, DKMS and the like. It stands for the driver where none is seen to run.
void read_installed_driver(const Scan& scan, Machine& machine) {
    Driver& driver = machine.driver;
    for (const Mention& seen : scan.of(Clue::Kind::DriverLibraries)) {
        const auto version = version_on_disk(seen);
        if (!version) {
            continue;
        }
        driver.installed_libraries = *version;
        if (!driver.version.is_present() && !machine.system.is_guest()) {
            driver.version = *version;
            if (contains(before(seen.text, version->str()), "-open")) {
                driver.flavour = ModuleFlavour::Open;
            }
        }
        return;
    }
}

/// The stretches that may hold nvidia-smi's output. Its parser is too thorough to be given all of a long log.
std::string smi_excerpts(const Scan& scan) {
    constexpr std::size_t before_clue = 1024;
    constexpr std::size_t after_clue = 32768;
    std::vector<std::size_t> offsets;
    for (const Mention& seen : scan.of(Clue::Kind::NvidiaSmi)) {
        offsets.push_back(static_cast<std::size_t>(seen.text.data() - scan.text.data()));
    }
    std::sort(offsets.begin(), offsets.end());
    std::string excerpts;
    std::size_t taken = 0;
    for (const std::size_t offset : offsets) {
        const std::size_t begin = std::max(taken, offset - std::min(offset, before_clue));
        excerpts += begin > taken ? "\n" : "";
        taken = std::min(scan.text.size(), offset + after_clue);
        excerpts += scan.text.substr(begin, taken - begin);
    }
    return excerpts;
}

void read_smi(std::string_view text, Machine& machine) {
    SmiReport report = parse_nvidia_smi(text);
    machine.gpus.items = std::move(report.gpus);
    if (report.driver) {
        machine.driver.version = *report.driver;
    }
    if (report.cuda) {
        machine.driver.cuda = *report.cuda;
    }
    if (report.library) {
        machine.driver.installed_libraries = *report.library;
    }
    // nvidia-smi's failures are left to the signatures, which weigh them against the rest of the text.
    if (report.tool || !machine.gpus.items.empty()) {
        machine.driver.nvidia_smi.outcome = DriverCall::Outcome::Succeeded;
    }
    const bool linux_tool_on_windows_driver =
        report.tool && report.driver && report.tool != report.driver && report.driver->size() == 2;
    if (linux_tool_on_windows_driver && machine.system.wsl == Wsl::None) {
        machine.system.family = OsFamily::Linux;
        machine.system.id = machine.system.id == "windows" ? "" : machine.system.id;
        machine.system.wsl = Wsl::Version2;
    } else if (report.windows && !machine.system.family) {
        machine.system.family = OsFamily::Windows;
        machine.system.id = "windows";
    }
}

/// `CUDA_VISIBLE_DEVICES=0 python`, `os.environ["CUDA_VISIBLE_DEVICES"] = "-1"`, `CUDA_VISIBLE_DEVICES=""`.
std::optional<std::string> visible_devices(const Mention& set) {
    const std::string_view written = trim(before(set.rest, "\n"));
    if (written.starts_with("\"\"") || written.starts_with("''") ||
        (written.empty() && trim(set.text).ends_with('='))) {
        return "";
    }
    const std::string_view value = set.value.substr(0, set.value.find_first_of(" '\";)"));
    const bool is_setting = value == "all" || value == "NoDevFiles" || value.starts_with("GPU-") ||
                            (!value.empty() && value.find_first_not_of("-,0123456789") == std::string_view::npos);
    return is_setting ? std::optional(std::string(value)) : std::nullopt;
}

} // namespace

void read_driver(const Scan& scan, Machine& machine) {
    read_smi(smi_excerpts(scan), machine);
    Driver& driver = machine.driver;
    if (const auto banner = parse_module_banner(scan.text)) {
        driver.flavour = banner->flavour;
        driver.version = driver.version.value().value_or(banner->version);
    }
    const auto version = stated_driver(scan);
    if (version && !driver.version.is_present()) {
        driver.version = *version;
    }
    if (const auto cuda = driver_cuda(scan); cuda && !driver.cuda.is_present()) {
        driver.cuda = *cuda;
    }
    read_installed_driver(scan, machine);
    if (const auto mentioned = scan.sole(Clue::Kind::DriverMention, driver_named);
        mentioned && !driver.version.is_present()) {
        driver.version = *mentioned;
    }
    if (const auto flavours = scan.of(Clue::Kind::ModuleFlavour); !flavours.empty() && !driver.flavour.is_present()) {
        driver.flavour = require_name<ModuleFlavour>("flavour in clues.json", flavours.front().clue->of);
    }
    for (const Mention& set : scan.of(Clue::Kind::VisibleDevices)) {
        if (const auto value = visible_devices(set)) {
            machine.variables.items = {{"CUDA_VISIBLE_DEVICES", *value}};
        }
    }
}

} // namespace cudacheck::paste
