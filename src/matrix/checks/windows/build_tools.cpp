#include "matrix/checks/severity.hpp"
#include "matrix/checks/windows/checks.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/matrix/rules/windows.hpp"
#include "matrix/checks/labels.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using checks::label;

remedy::UseCompiler use(const Compiler& compiler) {
    const auto toolset = compiler.version ? std::optional(compiler.version->series()) : std::nullopt;
    return {{.kind = CompilerKind::Msvc, .version = toolset, .path = compiler.path, .is_default = false}};
}

/// The accepted toolset that needs no extra option: a Visual Studio's default one, else the first.
const Compiler* easiest_toolset(const Situation& situation, const Toolkit& toolkit) {
    const Machine& machine = situation.machine;
    const auto is_usable = [&](const Compiler& compiler) {
        return !compiler.is_default && may_accept(toolkit, compiler, situation.tables);
    };
    const Compiler* usual = find_first(machine.compilers, [&](const Compiler& compiler) {
        const VisualStudio* studio = machine.windows.studio_of(compiler.path);
        return is_usable(compiler) && studio != nullptr && studio->default_toolset == compiler.version;
    });
    return usual != nullptr ? usual : find_first(machine.compilers, is_usable);
}

/// Outside a developer prompt, build tools take the default toolset of the newest Visual Studio.
Finding outside_a_prompt(const Situation& situation, const Toolkit& toolkit, const Compiler& usable) {
    const std::string msvc = "MSVC" + (usable.version ? " " + usable.version->series().str() : "");
    const VisualStudio* newest = find_first(situation.machine.windows.studios,
                                            [](const VisualStudio& studio) { return studio.default_toolset; });
    if (newest != nullptr && !may_accept(toolkit, {CompilerKind::Msvc, newest->default_toolset}, situation.tables)) {
        return {.id = FindingId::HostCompilerUnsupported,
                .severity = Severity::Warning,
                .area = Area::Compiler,
                .summary = fmt::format("{} does not accept MSVC {}, which builds use by default", label(toolkit),
                                       newest->default_toolset->series().str()),
                .evidence = {fmt::format("It is the default of {}. Builds will fail unless they are told to use {}, "
                                         "which is installed too.",
                                         newest->name, msvc)},
                .remedies = {use(usable)}};
    }
    return {.id = FindingId::HostCompilerMissing,
            .severity = Severity::Note,
            .area = Area::Compiler,
            .summary = msvc + " is installed, but cl.exe is not on PATH",
            .evidence = {"Visual Studio and CMake's generators for it find it by themselves. nvcc typed in this "
                         "terminal will stop with \"Cannot find compiler 'cl.exe' in PATH\"."},
            .remedies = {use(usable)}};
}

void check_prompt(const Situation& situation, const Toolkit& toolkit, Findings& findings) {
    const Compiler* called = situation.machine.default_compiler();
    const Compiler* usable = easiest_toolset(situation, toolkit);
    if (usable == nullptr) {
        return;
    }
    if (called == nullptr) {
        findings.push_back(outside_a_prompt(situation, toolkit, *usable));
        return;
    }
    constexpr int first_without_32_bit = 12;
    const bool is_32_bit = iequals(file_name(parent_path(called->path)), "x86");
    if (is_32_bit && toolkit.version && toolkit.version->major() >= first_without_32_bit &&
        may_accept(toolkit, *called, situation.tables)) {
        findings.push_back({.id = FindingId::HostCompilerUnsupported,
                            .severity = Severity::Warning,
                            .area = Area::Compiler,
                            .summary = "the cl.exe on PATH makes 32-bit programs",
                            .evidence = {fmt::format("The plain developer prompts choose {}. {} builds only 64-bit "
                                                     "ones, so nvcc will fail in this terminal.",
                                                     called->path, label(toolkit))},
                            .remedies = {use(*usable)}});
    }
}

void check_integration(const Situation& situation, const Toolkit& toolkit, Findings& findings) {
    const VisualStudio* studio = studio_lacking_integration(situation.machine, toolkit, situation.tables);
    if (studio == nullptr) {
        return;
    }
    Finding finding{.id = FindingId::VsIntegrationMissing,
                    .severity = Severity::Warning,
                    .area = Area::Compiler,
                    .summary = fmt::format("{} does not know {}", studio->name, label(toolkit)),
                    .evidence = {fmt::format("{} lacks its build rules, as happens when Visual Studio is installed "
                                             "after CUDA.",
                                             studio->build_customizations),
                                 "CUDA projects will not load, and CMake's Visual Studio generators will stop with "
                                 "\"No CUDA toolset found\". Ninja and plain nvcc do not need them."},
                    .remedies = {remedy::AddVsIntegration{toolkit, studio->build_customizations}}};
    if (toolkit.has_msbuild_files.is(false)) {
        finding.evidence.emplace_back("The toolkit was installed without them.");
        finding.remedies = {remedy::Advice{fmt::format("Run the installer of {} again, choose Custom, tick only Visual "
                                                       "Studio Integration, and then check again",
                                                       label(toolkit))}};
    }
    findings.push_back(std::move(finding));
}

void check_dll_folder(const Machine& machine, const Toolkit& toolkit, Findings& findings) {
    if (!toolkit.active || !toolkit.loadable.is(false)) {
        return;
    }
    findings.push_back({.id = FindingId::ToolkitNotOnPath,
                        .severity = Severity::Warning,
                        .area = Area::Toolkit,
                        .summary = fmt::format("the DLLs of {} are not on PATH", label(toolkit)),
                        .evidence = {fmt::format("nvcc is found, but PATH lacks {}. Programs that use CUDA's DLLs will "
                                                 "not start.",
                                                 toolkit.library_folder)},
                        .remedies = {put_on_windows_path(machine, {toolkit.library_folder})}});
}

/// An installer changes the registry, and terminals that are open keep what they had.
void check_stale_terminal(const Machine& machine, const Toolkit& toolkit, Findings& findings) {
    const Fact<std::string>& stored = machine.windows.stored_cuda_path;
    if (!toolkit.active || !stored.is_present() ||
        !same_path(machine.variable("CUDA_PATH").value_or(""), toolkit.path)) {
        return;
    }
    const Toolkit* next =
        find_first(machine.toolkits, [&](const Toolkit& one) { return same_path(one.path, *stored); });
    if (next != nullptr && next != &toolkit) {
        findings.push_back(
            {.id = FindingId::ToolkitConflict,
             .severity = Severity::Note,
             .area = Area::Toolkit,
             .summary = fmt::format("this terminal uses {}, but the registry names {}", label(toolkit), label(*next)),
             .evidence = {fmt::format("New terminals get CUDA_PATH={}.", *stored)},
             .remedies = {remedy::Advice{fmt::format("To use {}, open a new terminal", label(*next))}}});
    }
}

} // namespace

void check_windows_build(const Situation& situation, Findings& findings) {
    const Toolkit* toolkit = checks::toolkit_in_use(situation.machine);
    if (toolkit == nullptr || !situation.machine.system.is_windows()) {
        return;
    }
    check_dll_folder(situation.machine, *toolkit, findings);
    check_stale_terminal(situation.machine, *toolkit, findings);
    check_integration(situation, *toolkit, findings);
    if (toolkit->active || situation.needs.toolkit) {
        check_prompt(situation, *toolkit, findings);
    }
}

} // namespace cudacheck
