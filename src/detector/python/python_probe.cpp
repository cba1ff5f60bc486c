#include "detector/loader/loading.hpp"
#include "detector/python/base_python.hpp"
#include "detector/python/compile_needs.hpp"
#include "detector/python/gpu_packages.hpp"
#include "detector/python/import_shadows.hpp"
#include "detector/python/installed_packages.hpp"
#include "detector/python/owners/projects.hpp"
#include "detector/python/package_files.hpp"
#include "detector/python/package_list.hpp"
#include "detector/python/python_environment.hpp"
#include "detector/settings/settings.hpp"
#include "detector/software_probes.hpp"
#include "detector/toolkit/cudnn_files.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/host/side_job.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "cudacheck/tables/frameworks.hpp"

namespace cudacheck {
namespace {

struct PythonFacts {
    Fact<PythonEnvironment> python;
    Inventory<Package> packages;
    std::vector<InstalledFramework> frameworks;
    std::vector<Cudnn> cudnns;
    InstalledBinaries binaries;
    std::vector<GpuPackage> gpu_packages;
    bool files_inspected = true;
};

std::vector<Cudnn> wheel_cudnns(const Host& host, const PythonEnvironment& python, const Inventory<Package>& packages) {
    std::vector<Cudnn> cudnns = cudnn_wheels_in(packages);
    const std::string folder = cudnns.empty() ? "" : import_folder(host, python, "nvidia/cudnn");
    if (folder.empty()) {
        return cudnns;
    }
    for (Cudnn& cudnn : cudnns) {
        const std::string libraries = join_path(folder, host.is_windows() ? "bin" : "lib");
        cudnn.path = host.resolve(libraries).value_or(libraries);
        if (cudnns.size() == 1) {
            read_cudnn_header(host, {join_path(folder, "include")}, cudnn);
        }
    }
    return cudnns;
}

/// PyTorch's Windows wheels, and its older Linux ones, hold cuDNN themselves.
std::vector<Cudnn> cudnns_inside(const Host& host, const InstalledFramework& torch) {
    if (!torch.framework.is_pytorch() || torch.path.empty() || !torch.cuda) {
        return {};
    }
    std::vector<Cudnn> cudnns = cudnn_libraries_in(host, join_path(torch.path, "lib"));
    for (Cudnn& cudnn : cudnns) {
        cudnn.cuda_major = torch.cuda->major();
        cudnn.origin = Origin::Pip;
    }
    return cudnns;
}

/// What the tables' rows are chosen by. The system probe has not answered yet.
System platform_of(const Host& host) { return {.family = host.identity().family, .arch = host.identity().arch}; }

void adopt_files(const Host& host, const PackageFiles& files, PythonFacts& facts) {
    facts.files_inspected = facts.files_inspected && files.complete;
    if (!facts.python->fault) {
        facts.python->fault = files.fault;
    }
    for (Package& package : facts.packages.items) {
        const InstalledFramework* own =
            find_first(facts.frameworks, [&](const auto& one) { return one.distribution == package.name; });
        if (const auto damage = files.damage.find(package.name); damage != files.damage.end()) {
            package.damage = damage->second;
        } else if (own != nullptr && !own->path.empty() && host.stat(own->path).not_found()) {
            // An editable install whose sources are gone.
            package.damage = PackageDamage{.missing = {file_name(own->path)}, .count = 1};
        }
    }
}

void adopt_gpu_packages(const ProbeInput& input, GpuPackages found, PythonFacts& facts) {
    facts.files_inspected = facts.files_inspected && found.complete;
    facts.gpu_packages = std::move(found.items);
    std::vector<Package> uninspected;
    for (Package& package : found.packages) {
        Package* known = find_named(facts.packages.items, package.name);
        if (known == nullptr || facts.frameworks.empty()) {
            uninspected.push_back(package);
        }
        if (known == nullptr) {
            facts.packages.items.push_back(std::move(package));
        } else {
            known->unmet = std::move(package.unmet);
            known->overwritten_by = std::move(package.overwritten_by);
        }
    }
    for (const ImportShadow& shadow :
         find_import_shadows(input.host, catalog_of(input.tables), *facts.python, {uninspected})) {
        if (!any_of(facts.python->shadows, [&](const ImportShadow& known) { return known.module == shadow.module; })) {
            facts.python->shadows.push_back(shadow);
        }
    }
    if (!uninspected.empty()) {
        adopt_files(input.host,
                    inspect_package_files(input.host, *facts.python, uninspected, input.options.timeout_seconds / 5,
                                          input.options.quick),
                    facts);
    }
    // A release that is newer than the tables need not name its CUDA anywhere but in its libraries.
    for (InstalledFramework& framework : facts.frameworks) {
        const GpuPackage* own = find_first(
            facts.gpu_packages, [&](const GpuPackage& one) { return one.package == framework.distribution; });
        if (own != nullptr && !framework.cuda && !framework.framework.has(Trait::FollowsPytorch)) {
            framework.cuda = own->files.front().cuda;
        }
    }
}

PythonFacts look_at_python(const ProbeInput& input) {
    const FrameworkCatalog& catalog = catalog_of(input.tables);
    const Host& host = input.host;
    PythonFacts facts{.python = locate_python(input)};
    if (!facts.python.is_present()) {
        facts.packages = {.complete = facts.python.is_absent(), .reason = facts.python.reason()};
        return facts;
    }
    find_owning_project(host, catalog, *facts.python);
    // A pass rests on the packages' files, so a cold disk gets most of the probe's time. Pins only shape a fix.
    const double seconds = input.options.timeout_seconds * 0.8;
    const PythonEnvironment python = *facts.python;
    SideJob<std::vector<Package>> pins(
        [&] { return read_dependents(host, catalog, python, std::max(1.0, input.options.timeout_seconds / 10)); });
    facts.packages = read_packages(host, catalog, python);
    facts.frameworks = frameworks_named_in(facts.packages, input.tables);
    SideJob<GpuPackages> others(
        [&, frameworks = facts.frameworks] { return read_gpu_packages(input, python, frameworks, seconds); });
    SideJob<PackageFiles> files([&] {
        return facts.frameworks.empty()
                   ? PackageFiles()
                   : inspect_package_files(host, python, facts.packages.items, seconds, input.options.quick);
    });
    // Parsing a framework's table takes as long as reading its binaries, so the two run side by side.
    std::vector<SideJob<const FrameworkTable*>> parsing;
    for (const InstalledFramework& found : facts.frameworks) {
        parsing.emplace_back([&input, which = found.framework] { return &framework_table(input.tables, which); });
    }
    facts.python->shadows = find_import_shadows(host, catalog, python, facts.packages);
    facts.python->foreign_home = foreign_home(host, python);
    facts.python->compile_needs = read_compile_needs(host, input.tables, python, facts.packages);
    facts.cudnns = wheel_cudnns(host, *facts.python, facts.packages);
    for (InstalledFramework& framework : facts.frameworks) {
        read_framework_files(host, *facts.python, framework);
        complete_framework(framework, facts.packages, platform_of(host), input.tables);
        append(facts.cudnns, cudnns_inside(host, framework));
    }
    facts.binaries =
        read_installed_binaries(host, input.tables, *facts.python, facts.packages, facts.frameworks, seconds);
    adopt_files(host, files.get(), facts);
    adopt_gpu_packages(input, others.get(), facts);
    for (Package& package : pins.get()) {
        if (find_named(facts.packages, package.name) == nullptr) {
            facts.packages.items.push_back(std::move(package));
        }
    }
    return facts;
}

std::optional<CondaTool> conda_on_path(const Host& host) {
    for (const CondaTool tool : {CondaTool::Conda, CondaTool::Mamba, CondaTool::Micromamba}) {
        if (host.which(name_of(tool))) {
            return tool;
        }
    }
    return std::nullopt;
}

bool hides_own_environment(const Machine& machine, bool was_named) {
    const bool is_environment = machine.python.is_present() && machine.python->kind != PythonEnvironment::Kind::System;
    return machine.system.user.under_sudo && !was_named && !is_environment;
}

} // namespace

Observation probe_python(const ProbeInput& input) {
    auto found = look_at_python(input);
    const auto absent = found.python.is_present()
                            ? absent_from_packages(input.host, input.tables, found.python->site_folders)
                            : std::vector<AbsentName>();
    return [facts = std::move(found), absent, conda = conda_on_path(input.host),
            was_named = !input.options.python.empty()](Machine& machine) {
        machine.python = facts.python;
        machine.conda_tool = conda;
        machine.packages = facts.packages;
        append(machine.settings.absent, absent);
        machine.frameworks = {facts.frameworks, facts.packages.complete, facts.packages.reason};
        machine.loading = facts.binaries.loading;
        machine.gpu_packages = facts.gpu_packages;
        if (!facts.binaries.complete || !facts.files_inspected) {
            machine.failed_probes.push_back(
                {"frameworks' libraries", "the disk was too slow, or a file could not be opened"});
        }
        std::erase_if(machine.cudnns.items, [&](const Cudnn& seen) {
            return any_of(facts.cudnns, [&](const Cudnn& own) { return same_path(own.path, seen.path); });
        });
        append(machine.cudnns.items, facts.cudnns);
        if (hides_own_environment(machine, was_named)) {
            machine.frameworks.complete = false;
            machine.frameworks.reason = "sudo hides your own Python environment; name it with --python";
        }
    };
}

} // namespace cudacheck
