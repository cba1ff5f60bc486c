#include "cudacheck/app/machine_source.hpp"

#include "cudacheck/app/explain.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/detector/paste/paste.hpp"
#include "cudacheck/matrix/rules/rules.hpp"
#include "cudacheck/snapshot/secrets.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "cudacheck/tables/gpu_packages.hpp"
#include "cudacheck/tables/gpus.hpp"
#include "cudacheck/tables/systems.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

/// For a system that brings none, the Python that the most releases in the tables support.
Version widely_supported_python() { return {3, 12}; }

CpuArch arch_named(std::string_view name) {
    const std::string lower = lowercase(trim(name));
    if (lower == "x86_64" || lower == "amd64" || lower == "x64" || lower == "x86-64") {
        return CpuArch::X86_64;
    }
    if (lower == "aarch64" || lower == "arm64" || lower == "sbsa") {
        return CpuArch::Aarch64;
    }
    reject_name("architecture", name, {"x86_64", "aarch64"});
}

Version python_named(std::string_view text) {
    const auto version = Version::parse(text);
    if (!version || version->size() < 2 || version->major() < 2 || version->major() > 4) {
        throw InputError(fmt::format("'{}' is not a Python version, such as 3.12", trim(text)));
    }
    return *version;
}

bool is_jetsons(const Gpu& gpu, const Tables& tables) { return gpu.capability && is_tegra(*gpu.capability, tables); }

/// A GPU that shares its package or board with an Arm CPU: a Jetson's, a Grace superchip's or a Spark's.
bool comes_with_arm_cpu(const Gpu& gpu, const Tables& tables) {
    const auto is_superchip = [&](std::string_view word) {
        return any_of(tables.get<GpuModelTable>().arm_only,
                      [&](const std::string& chip) { return iequals(before(word, "-"), chip); });
    };
    return is_jetsons(gpu, tables) || gpu.capability == ComputeCapability::from_number(121) ||
           any_of(words(gpu.name), is_superchip);
}

/// Lets such a GPU decide the CPU where nothing else does. A CPU that was seen stays: steps may run on it.
void settle_cpu(SourcedMachine& result, const MachineSource& source, const Tables& tables) {
    Machine& machine = result.machine;
    // This machine's own GPUs and CPU go together, and the table of models would be a tenth of a quick run.
    if (machine.source == Machine::Source::Live && source.gpus.empty() && source.arch.empty()) {
        return;
    }
    const Gpu* gpu = find_first(machine.gpus, [&](const Gpu& one) { return comes_with_arm_cpu(one, tables); });
    const bool is_open = !machine.system.arch || (machine.source == Machine::Source::Described && source.arch.empty() &&
                                                  !machine.system.jetson.is_present());
    if (gpu == nullptr) {
        if (is_open && machine.source == Machine::Source::Described) {
            result.assumptions.insert(result.assumptions.begin(), "The CPU is x86_64 (--arch).");
        }
    } else if (is_open) {
        machine.system.arch = CpuArch::Aarch64;
        result.assumptions.insert(result.assumptions.begin(),
                                  fmt::format("The CPU is aarch64, since the {} comes with no other.", gpu->label()));
    } else if (machine.system.arch == CpuArch::X86_64) {
        if (!source.arch.empty()) {
            throw InputError(fmt::format("the {} comes only with an Arm CPU; give --arch aarch64", gpu->label()));
        }
        result.assumptions.push_back(fmt::format(
            "The CPU stays x86_64, though the {} comes only with an Arm CPU (--arch aarch64).", gpu->label()));
    }
}

/// The JetPack that `--os` names decides the CPU and the driver, and runs on only some Jetsons.
void settle_jetson(SourcedMachine& result, const MachineSource& source, const Tables& tables) {
    Machine& machine = result.machine;
    const auto& systems = tables.get<SystemTable>();
    const JetsonSeries* series = source.os.empty() ? nullptr : systems.series_of(systems.describe(source.os));
    if (series == nullptr) {
        return;
    }
    const std::string& name = machine.system.name;
    if (machine.system.arch != CpuArch::Aarch64) {
        throw InputError(fmt::format("{} runs only on aarch64", name));
    }
    for (const Gpu& gpu : machine.gpus) {
        if (gpu.capability && !has(series->capabilities, *gpu.capability)) {
            throw InputError(fmt::format("{} does not run on the {}; it is for Jetsons such as the {}", name,
                                         gpu.label(), series->usual_gpu));
        }
    }
    if (machine.gpus.items.empty()) {
        machine.gpus = {{describe_gpu(series->usual_gpu, tables)}, true};
        result.assumptions.insert(result.assumptions.begin(), fmt::format("It is a {} (--gpu).", series->usual_gpu));
    }
    if (!source.driver.empty()) {
        result.assumptions.emplace_back("--driver does not count: the driver is JetPack's.");
    }
    const Jetpack* jetpack = systems.jetpack(*machine.system.jetson);
    if (jetpack != nullptr && (!source.driver.empty() || !machine.driver.cuda.is_present())) {
        machine.driver.version = {};
        machine.driver.cuda = jetpack->cuda;
    }
}

/// A fresh installation of the system that `--os` names.
SourcedMachine fresh_machine(const MachineSource& source, const Tables& tables) {
    const auto& systems = tables.get<SystemTable>();
    SourcedMachine result{Machine(Machine::Source::Described)};
    result.machine.system = systems.describe(source.os);
    Machine& machine = result.machine;
    machine.system.user.can_become_root = true;
    machine.driver = describe_driver("none", tables);
    machine.toolkits.complete = machine.compilers.complete = machine.cudnns.complete = true;
    machine.packages.complete = machine.frameworks.complete = true;

    const SystemRelease* release = systems.find(machine.system);
    const auto own = release != nullptr ? release->python : std::nullopt;
    const Version python =
        source.python_version.empty() ? own.value_or(widely_supported_python()) : python_named(source.python_version);
    machine.python =
        PythonEnvironment{.version = python, .externally_managed = own && release->python_externally_managed};

    const auto assume = [&](bool left_out, const std::string& sentence) {
        if (left_out) {
            result.assumptions.push_back(sentence);
        }
    };
    const bool is_jetpack = machine.system.jetson.is_present();
    assume(source.gpus.empty() && !is_jetpack, "The GPU is one that current releases support (--gpu).");
    const auto names_jetson = [&](const std::string& name) { return is_jetsons(describe_gpu(name, tables), tables); };
    assume(source.driver.empty() && !is_jetpack && !any_of(source.gpus, names_jetson),
           "There is no driver yet (--driver).");
    assume(source.python_version.empty() && source.python_matters,
           fmt::format("Python is {}{} (--python-version).", python.str(), own ? ", the system's own" : ""));
    assume(true, "No toolkit, cuDNN or framework is installed.");
    return result;
}

Machine machine_in_file(const std::string& path, const Tables& tables) {
    const std::string name = path == "-" ? "standard input" : path;
    Machine machine = read_snapshot_or_paste(read_pasted_file(path, tables), name, tables);
    if (machine.source == Machine::Source::Paste && !shows_anything(machine) && machine.symptoms.empty()) {
        throw InputError(
            fmt::format("{} shows nothing of a machine; give a snapshot, or the output of nvidia-smi", name));
    }
    return machine;
}

/// Gives a paste the system that `--os` names. What the paste shows of its system stays, and must agree.
void name_system(Machine& machine, const std::string& os, const Tables& tables) {
    if (machine.source != Machine::Source::Paste) {
        throw InputError("--os and a snapshot each name a machine; give one of them");
    }
    const System named = tables.get<SystemTable>().describe(os);
    System& seen = machine.system;
    const bool other_release = seen.version && named.version && !seen.version->starts_with(*named.version) &&
                               !named.version->starts_with(*seen.version);
    if ((seen.family && seen.family != named.family) || (!seen.id.empty() && seen.id != named.id) || other_release) {
        const std::string_view kind = seen.id.empty() ? name_of(family_of(seen)) : std::string_view(seen.id);
        throw InputError(fmt::format("--os names {}, but the paste is from {}{}", named.name, kind,
                                     seen.version ? " " + seen.version->str() : ""));
    }
    if (named.jetson.is_present()) {
        if (seen.jetson.is_present() && seen.jetson->major() != named.jetson->major()) {
            throw InputError(
                fmt::format("--os names {}, but the paste is from Jetson Linux {}", named.name, seen.jetson->str()));
        }
        seen.jetson = seen.jetson.is_present() ? seen.jetson : named.jetson;
        seen.arch = seen.arch ? seen.arch : named.arch;
    }
    seen.family = named.family;
    seen.id = named.id;
    seen.version = named.version;
    seen.like = named.like;
    seen.codename = named.codename;
    seen.name = named.name;
    seen.immutable = seen.immutable || named.immutable;
    seen.wsl = seen.wsl == Wsl::None ? named.wsl : seen.wsl;
    seen.glibc = seen.glibc.is_present() ? seen.glibc : named.glibc;
}

SourcedMachine named_machine(const Context& context, const MachineSource& source) {
    if (!source.from.empty()) {
        Machine machine = machine_in_file(source.from, context.tables);
        if (!source.os.empty()) {
            name_system(machine, source.os, context.tables);
        }
        return {std::move(machine)};
    }
    return source.os.empty() ? SourcedMachine{without_secrets(detect(context.host, context.tables, source.detect))}
                             : fresh_machine(source, context.tables);
}

/// A name that is neither installed nor in the tables is more likely mistyped than missing.
void refuse_unknown_packages(const Machine& machine, const MachineSource& source, const Tables& tables) {
    for (const std::string& name : source.detect.packages) {
        if (machine.package(name) != nullptr || tables.get<GpuPackageTable>().find(name) != nullptr) {
            continue;
        }
        std::vector<std::string> valid = names_of(catalog_of(tables).frameworks);
        for (const GpuPackage& installed : machine.gpu_packages) {
            add_once(valid, installed.package);
        }
        const Package* longer =
            find_first(machine.packages, [&](const Package& one) { return one.name.starts_with(name + "-"); });
        const auto guess = longer != nullptr ? std::optional(longer->name) : nearest(name, valid);
        const bool is_here = source.from.empty() && source.os.empty();
        throw InputError(fmt::format(
            "unknown framework '{}'; {}", printable(name),
            guess ? fmt::format("did you mean '{}'?", *guess)
            : is_here
                ? fmt::format("choose an installed package by its name in `pip list`, or {}", join_prose(valid, "or"))
                : fmt::format("choose {}, or name a package on the machine itself", join_prose(valid, "or"))));
    }
}

} // namespace

void override_facts(Machine& machine, const MachineSource& source, const Tables& tables) {
    if (!source.arch.empty()) {
        machine.system.arch = arch_named(source.arch);
    }
    if (!source.gpus.empty()) {
        machine.gpus = {.complete = true};
        machine.system.job.reset();
        for (const std::string& name : source.gpus) {
            machine.gpus.items.push_back(describe_gpu(name, tables));
        }
        // What this machine's driver and kernel said was about other GPUs.
        const Driver& seen = machine.driver;
        machine.driver = {.version = seen.version, .cuda = seen.cuda, .origin = seen.origin, .packages = seen.packages};
        machine.kernel = {.secure_boot = machine.kernel.secure_boot};
    }
    if (!source.driver.empty()) {
        machine.driver = describe_driver(source.driver, tables);
        machine.kernel = {.secure_boot = machine.kernel.secure_boot};
        for (Gpu& gpu : machine.gpus.items) {
            gpu.listed_by_driver = false;
        }
    }
    if (!source.python_version.empty()) {
        const Version wanted = python_named(source.python_version);
        if (const auto present = machine.python_version(); !present || !present->starts_with(wanted)) {
            // Another Python is another environment, with nothing in it.
            machine.python = PythonEnvironment{.version = wanted};
            machine.empty_environment();
        }
    }
}

SourcedMachine load_machine(const Context& context, const MachineSource& source) {
    // A mistyped value is refused before the slow work of looking.
    if (Machine trial; source.os.empty()) {
        override_facts(trial, source, context.tables);
    }

    SourcedMachine result = named_machine(context, source);
    refuse_unknown_packages(result.machine, source, context.tables);
    override_facts(result.machine, source, context.tables);
    settle_jetson(result, source, context.tables);
    settle_cpu(result, source, context.tables);
    return result;
}

} // namespace cudacheck
