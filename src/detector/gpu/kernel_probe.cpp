#include "cudacheck/core/path.hpp"
#include "cudacheck/detector/gpu/module_state.hpp"
#include "detector/gpu/driver_probes.hpp"
#include "detector/small_files.hpp"
#include "detector/system/system_text.hpp"

namespace cudacheck {
namespace {

constexpr const char* modules_folder = "/lib/modules";
constexpr const char* dkms_folder = "/var/lib/dkms";

/// "nvidia", or as Debian renames it: "nvidia-current", "nvidia-current-open", "nvidia-tesla-470", "nvidia_384".
bool names_main_module(std::string_view name) {
    const std::string dashed = replace_all(name, "_", "-");
    const auto parts = split(dashed, '-');
    const auto qualifiers = {"nvidia", "current", "open", "tesla", "legacy", "srv"};
    return parts.front() == "nvidia" &&
           all_of(parts, [&](std::string_view part) { return has(qualifiers, part) || Version::parse_leading(part); });
}

/// The folder of each driver version that DKMS has sources for, oldest first.
std::vector<std::pair<Version, std::string>> dkms_sources(const Host& host) {
    std::vector<std::pair<Version, std::string>> sources;
    for (const std::string& module : host.children(dkms_folder, "nvidia")) {
        for (const std::string& folder :
             names_main_module(file_name(module)) ? host.children(module) : std::vector<std::string>{}) {
            // A removed driver can leave its folder behind, with a broken link to the sources.
            if (const auto version = Version::parse(file_name(folder)); version && host.exists(folder + "/source")) {
                sources.emplace_back(*version, folder);
            }
        }
    }
    std::sort(sources.begin(), sources.end());
    return sources;
}

/// The driver's module among the lines of `modules.dep`. Empty when there is none.
std::string main_module_in(std::string_view dependencies) {
    for (const std::string_view line : lines(dependencies)) {
        const std::string_view path = before(line, ":");
        if (contains(path, "nvidia") && names_main_module(before(file_name(path), ".ko"))) {
            return std::string(path);
        }
    }
    return "";
}

/// Other kernels matter only while the running one has no driver loaded, and each costs a long file.
Inventory<ModuleFile> read_module_files(const Host& host, const std::string& running, bool loaded) {
    Inventory<ModuleFile> modules;
    const auto sources = dkms_sources(host);
    for (const std::string& folder : host.children(modules_folder)) {
        const std::string kernel = file_name(folder);
        if (loaded && kernel != running) {
            continue;
        }
        const auto dependencies = host.read(folder + "/modules.dep");
        modules.complete = modules.complete || (kernel == running && dependencies && !loaded);
        if (const std::string path = dependencies ? main_module_in(*dependencies) : ""; !path.empty()) {
            ModuleFile& module = modules.items.emplace_back(ModuleFile{kernel, join_path(folder, path)});
            for (const auto& [version, source] : sources) {
                module.version = host.exists(join_path(source, kernel)) ? version : module.version;
            }
        }
    }
    // An upgrade on Arch removes the running kernel's folder.
    modules.complete =
        modules.complete || (!loaded && !modules.items.empty() && !host.exists(join_path(modules_folder, running)));
    return modules;
}

/// "gcc-12" in "/bin/sh: 1: gcc-12: not found" and "make[2]: gcc-12: No such file or directory", and in NVIDIA's
/// own two messages. After "Unable to locate" it falls back on a `cc` that may be too old for the kernel.
std::string compiler_not_found(std::string_view line) {
    if (const auto rest = after(line, "Unable to locate the compiler ")) {
        line = before(*rest, " ");
    } else if (const auto quoted = after(line, "The C compiler '")) {
        line = before(*quoted, "'");
    } else if (!line.ends_with("not found") && !line.ends_with("No such file or directory")) {
        return {};
    }
    for (const std::string_view part : split(line, ':')) {
        const std::string_view name = after(part, "-linux-gnu-").value_or(trim(part));
        if (name == "gcc" || name == "cc" || (name.starts_with("gcc-") && parse_integer(name.substr(4)))) {
            return std::string(name == "cc" ? "gcc" : name);
        }
    }
    return {};
}

/// DKMS leaves its build folder behind only when the build fails.
std::optional<FailedBuild> read_failed_build(const Host& host, const std::string& source) {
    constexpr std::size_t longest_line = 200;
    FailedBuild build{.log = source + "/build/make.log"};
    const std::string log = host.read(build.log).value_or("");
    build.kernel = before(after(before(log, "\n"), " for kernel ").value_or(""), " ");
    for (const std::string_view line : lines(log)) {
        const std::string compiler = compiler_not_found(line);
        // With the cause gone, another build is worth a try.
        if ((!compiler.empty() && host.which(compiler)) || contains(line, "No space left on device")) {
            return std::nullopt;
        }
        if (!compiler.empty() || contains(line, "error: ") || contains(line, "ERROR: ") || contains(line, "*** ")) {
            const std::string_view shown = after(line, source + "/build/").value_or(line);
            build.line = printable(trim(shown).substr(0, longest_line));
            build.missing_compiler = compiler;
            return build.kernel.empty() ? std::nullopt : std::optional(build);
        }
    }
    return std::nullopt;
}

bool blocks_module(std::string_view settings) {
    return any_of(lines(settings), [](std::string_view line) {
        const auto parts = words(line);
        return parts.size() >= 2 && parts[1] == "nvidia" &&
               (parts[0] == "blacklist" || (parts.size() > 2 && (parts[2] == "off" || parts[2].ends_with("/false"))));
    });
}

Fact<ModuleBlock> read_block(const Host& host, const Tables& tables) {
    using Owner = ModuleBlock::Owner;
    if (const char* path = "/sys/devices/platform/asus-nb-wmi/dgpu_disable"; text_of(host, path) == "1") {
        return ModuleBlock{Owner::AsusFirmware, path};
    }
    if (const char* path = "/proc/acpi/bbswitch"; text_of(host, path).ends_with("OFF")) {
        return ModuleBlock{Owner::Bbswitch, path};
    }
    auto block = Fact<ModuleBlock>::absent();
    for (const char* folder : {"/etc/modprobe.d", "/lib/modprobe.d"}) {
        for (const std::string& path : host.children(folder)) {
            const std::string settings = path.ends_with(".conf") ? text_of(host, path) : "";
            if (!blocks_module(settings)) {
                continue;
            }
            for (const GraphicsSwitch& tool : tables.get<LinuxDriverTable>().switches) {
                if (icontains(settings, tool.mark)) {
                    return ModuleBlock{tool.owner, path};
                }
            }
            block = ModuleBlock{Owner::Person, path};
        }
    }
    return block;
}

/// True only where it binds the kernel too: some distributions load any module under Secure Boot.
Fact<bool> read_secure_boot(const Host& host) {
    if (contains(text_of(host, "/sys/kernel/security/lockdown"), "[none]") &&
        text_of(host, "/sys/module/module/parameters/sig_enforce") != "Y") {
        return false;
    }
    // Four bytes of attributes, then the value.
    const auto state = host.read("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c");
    if (state && state->size() == 5) {
        return state->back() == 1;
    }
    const bool without_efi = host.exists("/sys/firmware") && !host.exists("/sys/firmware/efi");
    return without_efi ? Fact<bool>(false) : Fact<bool>::unobserved("the firmware's settings cannot be read");
}

/// The firmware's list of the owner's keys holds each certificate as it is.
Fact<bool> read_key_enrolled(const Host& host) {
    std::string enrolled = text_of(host, "/sys/firmware/efi/mok-variables/MokListRT");
    for (const std::string& path : host.children("/sys/firmware/efi/efivars", "MokListRT")) {
        enrolled += host.read(path).value_or("");
    }
    std::vector<std::string> certificates = host.children("/usr/share/nvidia", "nvidia-modsign-crt");
    append(certificates,
           {"/var/lib/shim-signed/mok/MOK.der", "/var/lib/dkms/mok.pub", "/etc/pki/akmods/certs/public_key.der"});
    auto known = Fact<bool>::absent();
    for (const std::string& path : certificates) {
        const auto certificate = host.read(path);
        if (certificate.not_found()) {
            continue;
        }
        if (!certificate || enrolled.empty()) {
            return Fact<bool>::unobserved("the enrolled keys or " + path + " cannot be read");
        }
        if (contains(enrolled, trim(*certificate))) {
            return true;
        }
        known = false;
    }
    return known;
}

Fact<bool> read_reboot_pending(const Host& host, const std::string& running_folder) {
    if (contains(text_of(host, "/run/reboot-required.pkgs"), "nvidia")) {
        return true;
    }
    // Installing a module rewrites the list of modules.
    const std::string counters = text_of(host, "/proc/stat");
    const auto started = parse_integer(before(after(counters, "\nbtime ").value_or(""), "\n"));
    const auto list = host.stat(running_folder + "/modules.dep");
    return started && list ? Fact<bool>(list->modified > *started) : Fact<bool>();
}

/// What can keep the module from loading.
void read_obstacles(const ProbeInput& input, const std::string& running_folder, Kernel& kernel) {
    kernel.block = read_block(input.host, input.tables);
    kernel.secure_boot = read_secure_boot(input.host);
    if (kernel.secure_boot.is(true)) {
        kernel.signing_key_enrolled = read_key_enrolled(input.host);
    }
    if (const std::string enforced = text_of(input.host, "/sys/module/module/parameters/sig_enforce");
        !enforced.empty()) {
        kernel.enforces_signatures = enforced == "Y";
    }
    kernel.reboot_pending = read_reboot_pending(input.host, running_folder);
}

Kernel read_kernel(const ProbeInput& input) {
    const Host& host = input.host;
    const std::string running = running_kernel(host);
    const std::string running_folder = join_path(modules_folder, running);
    Kernel kernel;
    kernel.module_loaded = is_driver_module_loaded(host);
    kernel.module_in_transit = is_in_transit(host, "nvidia");
    kernel.uvm_loaded = is_module_loaded(host, "nvidia_uvm");
    kernel.nouveau_active = is_module_loaded(host, "nouveau");
    kernel.modules = read_module_files(host, running, kernel.module_loaded.is(true));
    if (host.is_folder(running_folder)) {
        kernel.headers_installed = host.exists(running_folder + "/build/Makefile");
    }
    const auto sources = dkms_sources(host);
    kernel.dkms = sources.empty() ? Fact<Version>::absent() : Fact<Version>(sources.back().first);
    if (!sources.empty() && !kernel.module_loaded.is(true)) {
        kernel.failed_build = read_failed_build(host, sources.back().second);
    }
    if (const auto sleeps = parse_integer(text_of(host, "/sys/power/suspend_stats/success"))) {
        kernel.was_suspended = *sleeps > 0;
    }
    read_obstacles(input, running_folder, kernel);
    return kernel;
}

} // namespace

Observation probe_kernel(const ProbeInput& input) {
    const Host& host = input.host;
    const auto banner = parse_module_banner(text_of(host, "/proc/driver/nvidia/version"));
    const auto version = banner ? banner->version : Version::parse(text_of(host, "/sys/module/nvidia/version"));
    return [kernel = read_kernel(input), banner, version](Machine& machine) {
        // WSL's kernel has no part in the driver.
        if (machine.system.wsl != Wsl::None) {
            return;
        }
        const auto devices = std::move(machine.kernel.devices);
        machine.kernel = kernel;
        machine.kernel.devices = devices;
        if (!machine.gpus.items.empty()) {
            machine.kernel.nouveau_active =
                any_of(machine.gpus, [](const Gpu& gpu) { return gpu.bound_to.is("nouveau"); });
        }
        if (version) {
            machine.driver.version = *version;
        }
        if (banner) {
            machine.driver.flavour = banner->flavour;
        }
    };
}

Observation probe_kernel_log(const ProbeInput& input) {
    const auto program = input.host.which("dmesg");
    if (!program) {
        return {};
    }
    const ProcessResult result = input.host.run({{*program}, input.options.timeout_seconds});
    Kernel seen;
    if (contains(result.out, "NVRM") || contains(result.out, "module")) {
        read_kernel_log(result.out, input.tables.get<LinuxDriverTable>(), seen);
    }
    seen.xids.complete = result.succeeded();
    seen.xids.reason = result.succeeded() ? "" : "dmesg " + result.problem();
    return [seen](Machine& machine) {
        machine.kernel.xids = seen.xids;
        machine.kernel.messages = seen.messages;
    };
}

} // namespace cudacheck
