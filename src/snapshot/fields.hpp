#pragma once

#include "cudacheck/model/machine.hpp"

#include <array>
#include <string_view>

// The keys of a snapshot: for each struct, one for every field, in the fields' order. A field that is added without a
// key does not compile. A key never changes, even when its field is renamed or moved.
namespace cudacheck::snapshot {

/// The words of "a, b, c".
template <std::size_t count>
constexpr std::array<std::string_view, count> split_keys(std::string_view list) {
    std::array<std::string_view, count> keys{};
    for (std::string_view& key : keys) {
        list.remove_prefix(list.find_first_not_of(", "));
        key = list.substr(0, list.find(','));
        list.remove_prefix(key.size());
    }
    return keys;
}

/// `Fields<T>::each(value, visit)` calls `visit(key, field)` for every field.
template <typename T>
struct Fields;

#define CUDACHECK_KEYS(Type, ...)                                                                                      \
    template <>                                                                                                        \
    struct Fields<Type> {                                                                                              \
        static void each(auto& object, const auto& visit) {                                                            \
            auto& [__VA_ARGS__] = object;                                                                              \
            [&visit](auto&... field) {                                                                                 \
                static constexpr auto keys = split_keys<sizeof...(field)>(#__VA_ARGS__);                               \
                std::size_t index = 0;                                                                                 \
                (visit(keys[index++], field), ...);                                                                    \
            }(__VA_ARGS__);                                                                                            \
        }                                                                                                              \
    }

CUDACHECK_KEYS(GpuCode, sass, ptx);

CUDACHECK_KEYS(User, is_root, can_become_root, under_sudo, home, shell, shell_folder);
CUDACHECK_KEYS(Job, scheduler, has_gpu, is_outside_step);
CUDACHECK_KEYS(System, family, id, version, like, codename, name, arch, glibc, kernel, wsl, container, immutable,
               laptop, login_node, jetson, outdated_apt_lists, host_name, user, unfinished_packages, job);

CUDACHECK_KEYS(MigInstance, uuid, memory_mib, free_memory_mib, visible);
CUDACHECK_KEYS(GpuHealth, recovery, slowdown, memory_errors, lifetime_memory_errors, remap_pending, remap_failed,
               retirement_pending, links_up, links_down, in_virtual_machine);
CUDACHECK_KEYS(Interconnect, shared_memory_mib, locked_memory_kib, has_rdma, pairs_without_peer_access);
CUDACHECK_KEYS(Gpu, name, capability, memory_mib, free_memory_mib, uuid, bus_id, pci_device_id, visible,
               listed_by_driver, bound_to, fault, mig_mode, mig_instances, exclusive_mode, prohibited_mode,
               process_count, drives_display, watchdog, driver_model, health);
CUDACHECK_KEYS(DriverCall, outcome, code, message);
CUDACHECK_KEYS(DriverLibrary, path, kind, version, chosen_by);
CUDACHECK_KEYS(FabricManager, has_switches, installed, running);
CUDACHECK_KEYS(Driver, version, cuda, flavour, origin, packages, runfile_installed, installed_libraries, library,
               fabric_manager, nvml, nvidia_smi, cuda_init);
CUDACHECK_KEYS(ModuleFile, kernel, path, version);
CUDACHECK_KEYS(XidEvent, code, line, called_harmless);
CUDACHECK_KEYS(KernelMessage, kind, line);
CUDACHECK_KEYS(DeviceNode, path, usable, group);
CUDACHECK_KEYS(ModuleBlock, owner, path);
CUDACHECK_KEYS(FailedBuild, kernel, log, line, missing_compiler);
CUDACHECK_KEYS(Kernel, module_loaded, uvm_loaded, modules, block, devices, nouveau_active, secure_boot,
               signing_key_enrolled, headers_installed, dkms, reboot_pending, was_suspended, xids, messages,
               failed_build, enforces_signatures, header_metapackages, module_in_transit);

CUDACHECK_KEYS(VisualStudio, name, version, path, is_build_tools, default_toolset, build_customizations,
               cuda_integrations);
CUDACHECK_KEYS(DeviceProblem, gpu, code, has_nvidia_driver);
CUDACHECK_KEYS(WindowsFacts, studios, stored_path, stored_cuda_path, watchdog_seconds, zlibwapi, device_problems);

CUDACHECK_KEYS(CompilerLimits, gcc_min, gcc_max, clang_min, clang_max, msvc_min, msvc_max);
CUDACHECK_KEYS(Toolkit, version, path, nvcc, nvcc_problem, library_folder, loadable, active, named_by, origin, limits,
               targets, has_msbuild_files);
CUDACHECK_KEYS(Compiler, kind, version, path, is_default, chosen_by, lacks_cxx);
CUDACHECK_KEYS(Cudnn, header_version, library_version, path, header_path, cuda_major, origin, loadable,
               has_import_library, has_zlibwapi);
CUDACHECK_KEYS(EnvironmentModule, kind, name, version, cuda, needs, loaded, is_default);
CUDACHECK_KEYS(MissingPathEntry, variable, entry, likely, is_whole_value);

CUDACHECK_KEYS(Dependency, name, constraint, extras, local);
CUDACHECK_KEYS(PackageDamage, missing, cut_short, count);
CUDACHECK_KEYS(UnmetRequirement, dependency, installed, is_other_half, is_imported, is_undeclared);
CUDACHECK_KEYS(Package, name, version, build, installer, dependencies, optional_dependencies, cuda, libraries, damage,
               unmet, overwritten_by);
CUDACHECK_KEYS(PythonFault, kind, package, python, family, arch);
CUDACHECK_KEYS(ProjectRequirement, dependency, line, section, group, is_cpu_only, has_source, conditional_line);
CUDACHECK_KEYS(Manifest, path, environment, requirements, has_uv_table, has_overrides, broken_line);
CUDACHECK_KEYS(ImportShadow, module, package, path, route, entry);
CUDACHECK_KEYS(ForeignHome, path, has_standard_library);
CUDACHECK_KEYS(CompileNeed, use, package, kind, state, variable, path, obstacle);
CUDACHECK_KEYS(PythonEnvironment, executable, prefix, version, kind, manager, has_pip, externally_managed,
               is_conda_base, uv_project, site_folders, selected_by, fault, manifest, shadows, foreign_home,
               compile_needs);
CUDACHECK_KEYS(InstalledFramework, framework, version, build, distribution, path, backend, cuda, cudnn, code,
               stock_wheel, has_own_cuda);

CUDACHECK_KEYS(LoadedLibrary, name, needed_by, path, found_by, entry, version, other_copy, other_version, damage,
               lacks);
CUDACHECK_KEYS(FrameworkLibraries, framework, libraries, unfit_system_libraries);
CUDACHECK_KEYS(TorchExtension, package, path, missing_symbols, missing_libraries, code);
CUDACHECK_KEYS(Loading, frameworks, extensions);
CUDACHECK_KEYS(GpuFile, path, family, cuda, ptx_cuda, code, unmet, unopened, missing_symbols);
CUDACHECK_KEYS(GpuPackage, package, files, cuda, unopened, loads_wheels, relies_on, required_by);
CUDACHECK_KEYS(Program, name, path, form, unmet, linked, plugins, opens_driver, needs_only_driver, unopened, other_api);

CUDACHECK_KEYS(Symptom, signature, line, rest);

CUDACHECK_KEYS(Variable, name, value);
CUDACHECK_KEYS(ResourceLimit, resource, soft, hard);
CUDACHECK_KEYS(SettingOrigin, variable, resource, path, line);
CUDACHECK_KEYS(AbsentName, variable, name);
CUDACHECK_KEYS(Settings, limits, origins, absent);
CUDACHECK_KEYS(Unobserved, fact, reason);
CUDACHECK_KEYS(FactSource, fact, line, quotation);
CUDACHECK_KEYS(Machine, source, system, gpus, driver, kernel, windows, toolkits, compilers, cudnns,
               missing_path_entries, python, packages, frameworks, loading, gpu_packages, program, variables, settings,
               symptoms, failed_probes, unknown_failure, fact_sources, image_cuda, conda_tool, interconnect,
               environment_modules);

#undef CUDACHECK_KEYS

} // namespace cudacheck::snapshot
