#include "cudacheck/core/path.hpp"
#include "cudacheck/detector/system/shell_folder.hpp"
#include "cudacheck/model/variables.hpp"
#include "detector/gpu/driver_probes.hpp"
#include "detector/small_files.hpp"
#include "detector/system/system_text.hpp"

namespace cudacheck {
namespace {

Inventory<Variable> read_variables(const Host& host) {
    Inventory<Variable> variables{.complete = true};
    for (const std::string& name : cuda_variables()) {
        if (const auto value = host.variable(name)) {
            variables.items.push_back({name, *value});
        }
    }
    return variables;
}

bool any_set(const Host& host, std::initializer_list<const char*> names) {
    return any_of(names, [&](const char* name) { return !host.variable(name).value_or("").empty(); });
}

bool any_on_path(const Host& host, std::initializer_list<const char*> programs) {
    return any_of(programs, [&](const char* program) { return host.which(program).has_value(); });
}

Wsl wsl_version(const Host& host, const std::string& kernel) {
    const Wsl named = wsl_of_kernel(kernel);
    // A kernel of the user's own making need not say so.
    const bool hinted = host.exists("/dev/dxg") || any_set(host, {"WSL_INTEROP", "WSL_DISTRO_NAME"});
    return named == Wsl::None && hinted ? Wsl::Version2 : named;
}

bool is_laptop(const Host& host) {
    // SMBIOS chassis types: portable, laptop, notebook, sub-notebook, convertible, detachable.
    const auto portable = {"8", "9", "10", "14", "31", "32"};
    return has(portable, text_of(host, "/sys/class/dmi/id/chassis_type"));
}

Fact<Version> jetson_release(const Host& host) {
    if (const auto release = parse_tegra_release(text_of(host, "/etc/nv_tegra_release"))) {
        return *release;
    }
    return contains(text_of(host, "/proc/device-tree/compatible"), "nvidia,tegra")
               ? Fact<Version>::unobserved("this is a Jetson without /etc/nv_tegra_release")
               : Fact<Version>::absent();
}

std::optional<Job> read_job(const Host& host) {
    // A prolog or an epilog has its job's number, and looks at the whole node.
    if (any_set(host, {"SLURM_SCRIPT_CONTEXT"})) {
        return std::nullopt;
    }
    if (any_set(host, {"SLURM_JOB_ID"})) {
        return Job{.has_gpu = any_set(host, {"SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE"}),
                   .is_outside_step = !any_set(host, {"SLURMD_NODENAME"})};
    }
    if (!any_set(host, {"PBS_JOBID", "LSB_JOBID"})) {
        return std::nullopt;
    }
    return Job{any_set(host, {"PBS_JOBID"}) ? Job::Scheduler::Pbs : Job::Scheduler::Lsf};
}

/// By groups alone, since asking sudo may prompt and is logged.
Fact<bool> can_become_root(const Host& host, bool is_on_cluster) {
    if (host.identity().is_root) {
        return true;
    }
    if (!any_on_path(host, {"sudo", "doas"})) {
        return false;
    }
    const auto administrators = {"sudo", "wheel", "admin", "google-sudoers"};
    for (const auto& [name, number] : local_groups(host)) {
        if (has(administrators, name) && has(host.identity().groups, number)) {
            return true;
        }
    }
    return is_on_cluster ? Fact<bool>(false)
                         : Fact<bool>::unobserved("this user is in no group that sudo usually serves");
}

void read_linux(const Host& host, System& system) {
    read_os_release(text_of(host, host.exists("/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release"), system);
    if (system.name.empty()) {
        system.name = "Linux";
    }
    const auto& glibc = host.identity().glibc;
    system.glibc = glibc ? Fact<Version>(*glibc) : Fact<Version>::absent();
    system.kernel = running_kernel(host);
    system.wsl = wsl_version(host, system.kernel);
    system.container = in_container(host);
    system.immutable = any_exists(host, {"/run/ostree-booted", "/etc/NIXOS"}) || system.id == "nixos";
    system.laptop = is_laptop(host);
    system.jetson = jetson_release(host);
    system.job = read_job(host);

    User& user = system.user;
    user.under_sudo = user.is_root && host.variable("SUDO_USER").value_or("root") != "root";
    user.home = host.variable("HOME").value_or("");
    user.shell = file_name(host.variable("SHELL").value_or(""));
    user.shell_folder = moved_shell_folder(host, user.shell);
}

} // namespace

bool in_container(const Host& host) {
    if (any_exists(host, {"/.dockerenv", "/run/.containerenv", "/.singularity.d"}) ||
        any_set(host, {"KUBERNETES_SERVICE_HOST", "APPTAINER_CONTAINER", "SINGULARITY_CONTAINER", "ENROOT_PID"})) {
        return true;
    }
    // systemd counts WSL as a container.
    if (const std::string manager = text_of(host, "/run/systemd/container"); !manager.empty()) {
        return manager != "wsl";
    }
    const std::string groups = text_of(host, "/proc/1/cgroup");
    return contains(groups, "/docker/") || contains(groups, "/kubepods") || contains(groups, "/lxc/");
}

bool is_wsl_or_jetson(const Host& host) {
    return wsl_version(host, running_kernel(host)) != Wsl::None || !jetson_release(host).is_absent();
}

std::string running_kernel(const Host& host) {
    const std::string release = text_of(host, "/proc/sys/kernel/osrelease");
    return release.empty() ? host.identity().kernel : printable(release);
}

Observation probe_login(const ProbeInput& input) {
    const Host& host = input.host;
    const bool login_node = any_on_path(host, {"sbatch", "qsub", "bsub"}) &&
                            !any_set(host, {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "JOB_ID"});
    return [login_node, becomes_root = can_become_root(host, login_node || read_job(host))](Machine& machine) {
        machine.system.login_node = login_node;
        machine.system.user.can_become_root = becomes_root;
    };
}

Observation probe_system(const ProbeInput& input) {
    const Host& host = input.host;
    const HostIdentity& identity = host.identity();
    System system;
    system.family = identity.family;
    system.arch = identity.arch;
    system.kernel = identity.kernel;
    system.host_name = identity.host_name;
    system.user.is_root = identity.is_root;
    if (system.is_linux()) {
        read_linux(host, system);
    }
    return [system, variables = read_variables(host)](Machine& machine) {
        machine.system = system;
        machine.variables = variables;
    };
}

} // namespace cudacheck
