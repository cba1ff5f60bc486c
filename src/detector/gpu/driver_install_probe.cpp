#include "cudacheck/core/path.hpp"
#include "cudacheck/detector/system/dpkg_status.hpp"
#include "detector/gpu/driver_probes.hpp"
#include "detector/small_files.hpp"

namespace cudacheck {
namespace {

struct SystemPackage {
    std::string name;
    bool from_nvidia = false;
};

/// Leaves out the toolkit, the container tools, firmware for nouveau, and what a driver only suggests.
bool is_driver_package(std::string_view name) {
    const auto starts = [&](std::string_view prefix) { return name.starts_with(prefix); };
    const auto holds = [&](std::string_view part) { return contains(name, part); };
    const auto families = {"nvidia-driver",     "nvidia-open",     "nvidia-dkms",         "nvidia-kernel",
                           "nvidia-utils",      "nvidia-headless", "nvidia-compute",      "nvidia-tesla",
                           "nvidia-legacy",     "nvidia-smi",      "nvidia-lts",          "nvidia-kmod",
                           "nvidia-video",      "nvidia-gl-",      "cuda-drivers",        "libcuda1",
                           "libnvidia-compute", "libnvidia-ml1",   "libnvidia-gl-",       "linux-modules-nvidia",
                           "kmod-nvidia",       "akmod-nvidia",    "xorg-x11-drv-nvidia", "xserver-xorg-video-nvidia"};
    const auto bystanders = {"-repo", "-pinning", "-assistant", "-keyring", "nvidia-opencl-dev"};
    return name == "nvidia" || (any_of(families, starts) && !any_of(bystanders, holds));
}

struct DpkgFacts {
    std::vector<SystemPackage> driver_packages;
    std::vector<std::string> unfinished;
    std::vector<std::string> header_metapackages;
};

/// "linux-headers-amd64" for `linux-image-amd64`, which brings each new kernel. Empty for any other package.
std::string headers_beside(const DpkgEntry& entry) {
    const auto flavour = entry.name().starts_with("linux-image-") ? after(entry.name(), "image-") : std::nullopt;
    const std::string_view image = flavour ? after(entry.field("Depends"), "linux-image-").value_or("") : "";
    const bool brings_kernels = !image.empty() && is_digit(image.front()) && !entry.name().ends_with("-dbg");
    return brings_kernels ? "linux-headers-" + std::string(*flavour) : "";
}

DpkgFacts read_dpkg(const Host& host) {
    DpkgFacts facts;
    std::vector<std::string_view> headers;
    const std::string status = host.read(dpkg_status_file).value_or("");
    for (const DpkgEntry& entry : dpkg_entries(status)) {
        const std::string_view name = entry.name();
        if (!entry.is_present()) {
            continue;
        }
        // One whose modules failed to build is left half-configured, and is installed all the same.
        if (is_driver_package(name)) {
            facts.driver_packages.push_back({std::string(name), icontains(entry.field("Maintainer"), "@nvidia.com")});
        }
        if (entry.is_unfinished()) {
            add_once(facts.unfinished, std::string(name));
        }
        if (name.starts_with("linux-headers-")) {
            headers.push_back(name);
        } else if (std::string metapackage = headers_beside(entry); !metapackage.empty()) {
            facts.header_metapackages.push_back(std::move(metapackage));
        }
    }
    std::erase_if(facts.header_metapackages, [&](const std::string& name) { return has(headers, name); });
    // dpkg notes each change here, and merges the notes into its status file when it ends.
    for (const std::string& note : host.children("/var/lib/dpkg/updates", "0")) {
        const std::string text = text_of(host, note);
        if (const std::string_view name = DpkgEntry{text}.name(); !name.empty()) {
            add_once(facts.unfinished, std::string(name));
        }
    }
    return facts;
}

std::vector<SystemPackage> rpm_packages(const ProbeInput& input) {
    std::vector<SystemPackage> packages;
    const auto rpm = input.host.which("rpm");
    if (!rpm) {
        return packages;
    }
    const ProcessResult result = input.host.run(
        {{*rpm, "-qa", "--nodigest", "--nosignature", "--qf", "%{NAME} %{VENDOR}\\n", "*nvidia*", "cuda-drivers*"},
         input.options.timeout_seconds});
    for (const std::string_view line : lines(result.out)) {
        if (const std::string_view name = before(line, " "); is_driver_package(name)) {
            // NVIDIA's own rpm packages often have no vendor field; a distribution's always have one.
            const std::string_view vendor = after(line, " ").value_or("");
            packages.push_back({std::string(name), icontains(vendor, "NVIDIA") || vendor == "(none)"});
        }
    }
    return packages;
}

/// Each has a folder "<name>-<version>-<release>".
std::vector<SystemPackage> pacman_packages(const Host& host) {
    std::vector<SystemPackage> packages;
    for (const std::string& folder : host.children("/var/lib/pacman/local", "nvidia")) {
        std::string name = file_name(folder);
        name = name.substr(0, name.rfind('-'));
        name = name.substr(0, name.rfind('-'));
        if (is_driver_package(name)) {
            packages.push_back({name});
        }
    }
    return packages;
}

Fact<Version> installed_libraries(const Host& host) {
    for (const char* folder : {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"}) {
        if (const auto version = driver_library_version(host, join_path(folder, "libcuda.so.1"))) {
            return *version;
        }
    }
    return Fact<Version>::absent();
}

std::vector<SystemPackage> driver_packages(const ProbeInput& input, std::vector<SystemPackage> packages,
                                           bool has_libraries) {
    append(packages, pacman_packages(input.host));
    // rpm is slow to ask.
    if (packages.empty() && !input.host.exists("/etc/debian_version") && (has_libraries || !input.options.quick)) {
        packages = rpm_packages(input);
    }
    return packages;
}

/// The flavour of modules that are installed and not loaded.
Fact<ModuleFlavour> packaged_flavour(const std::vector<std::string>& packages) {
    const auto is_open = [](const std::string& name) { return has(split(name, '-'), "open"); };
    if (any_of(packages, is_open)) {
        return ModuleFlavour::Open;
    }
    // Other families, such as akmod-nvidia, choose when they build.
    const auto is_closed = [](const std::string& name) {
        return name.starts_with("nvidia-dkms-") || name == "nvidia-kernel-dkms" ||
               name.starts_with("linux-modules-nvidia-");
    };
    return any_of(packages, is_closed) ? Fact<ModuleFlavour>(ModuleFlavour::Proprietary) : Fact<ModuleFlavour>();
}

Origin origin_of(const std::vector<SystemPackage>& packages, bool runfile) {
    if (runfile && !any_of(packages, [](const SystemPackage& package) { return brings_modules(package.name); })) {
        return Origin::Runfile;
    }
    if (packages.empty()) {
        return Origin::Unknown;
    }
    const bool from_nvidia = any_of(packages, [](const SystemPackage& package) { return package.from_nvidia; });
    return from_nvidia ? Origin::NvidiaPackage : Origin::DistributionPackage;
}

} // namespace

bool brings_modules(const std::string& package) {
    const auto of_arch = {"nvidia", "nvidia-lts", "nvidia-open", "nvidia-open-lts"};
    const auto marks = {"dkms", "kmod-", "-kmp-", "-modules-"};
    return has(of_arch, package) || any_of(marks, [&](const char* mark) { return contains(package, mark); });
}

std::optional<Version> driver_library_version(const Host& host, const std::string& path) {
    const std::string file = host.resolve(path).value_or("");
    const std::string name = file_name(file);
    const auto version = Version::parse(after(name, ".so.").value_or(""));
    // WSL's and Jetson's is "libcuda.so.1.1", and a container image may hold empty placeholders.
    const bool is_real = version && version->major() >= 100 && host.stat(file).value_or({}).size > 0;
    return is_real ? version : std::nullopt;
}

Observation probe_driver_install(const ProbeInput& input) {
    const Host& host = input.host;
    const Fact<Version> libraries = installed_libraries(host);
    const DpkgFacts dpkg = read_dpkg(host);
    const auto packages = driver_packages(input, dpkg.driver_packages, libraries.is_present());
    const bool runfile = host.exists("/usr/bin/nvidia-uninstall");
    return [libraries, packages, runfile, dpkg](Machine& machine) {
        machine.system.unfinished_packages = dpkg.unfinished;
        machine.kernel.header_metapackages = dpkg.header_metapackages;
        Driver& driver = machine.driver;
        driver.installed_libraries = libraries;
        driver.runfile_installed = runfile;
        for (const SystemPackage& package : packages) {
            add_once(driver.packages, package.name);
        }
        driver.origin = origin_of(packages, runfile);
        if (machine.system.is_guest()) {
            driver.origin = driver.origin == Origin::Unknown || machine.system.container ? Origin::Host : driver.origin;
        } else if (!driver.flavour.is_present() && !runfile) {
            driver.flavour = packaged_flavour(driver.packages);
        }
    };
}

} // namespace cudacheck
