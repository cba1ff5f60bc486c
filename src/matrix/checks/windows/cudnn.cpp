#include "matrix/checks/severity.hpp"
#include "matrix/checks/windows/checks.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/matrix/rules/windows.hpp"
#include "matrix/checks/labels.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

Finding cudnn_warning(const Machine& machine, const Cudnn& cudnn, FindingId id, std::string summary,
                      std::string evidence, Remedy remedy) {
    return {.id = id,
            .severity = Severity::Warning,
            .area = Area::Cudnn,
            .summary = std::move(summary),
            .evidence = {std::move(evidence)},
            .remedies = {std::move(remedy)},
            .places = std::vector{checks::place_of(machine.cudnns, cudnn)}};
}

/// The zip's three folders are copied by hand, and one is easily forgotten.
void check_copy(const Machine& machine, const Cudnn& cudnn, const Toolkit& toolkit, Findings& findings) {
    const bool lacks_dlls = !cudnn.library_version;
    std::vector<std::string> lacking;
    std::vector<std::string> copies;
    const auto note = [&](bool is_missing, const char* part, const char* place) {
        if (is_missing) {
            lacking.emplace_back(part);
            copies.push_back(fmt::format("the files below {} into {}", part, join_path(toolkit.path, place)));
        }
    };
    note(lacks_dlls, "bin", "bin");
    note(!cudnn.header_version, "include", "include");
    note(cudnn.has_import_library.is(false), "lib", "lib/x64");
    if (lacking.empty()) {
        return;
    }
    Finding finding = cudnn_warning(
        machine, cudnn, FindingId::CudnnMissing,
        fmt::format("cuDNN {} was copied into {} without its {}", cudnn.version()->str(), checks::label(toolkit),
                    join_prose(lacking) + (lacking.size() == 1 ? " folder" : " folders")),
        lacks_dlls ? "Its header is there and its DLLs are not, so programs that use it will not start."
                   : "Programs can load it, but building against it will fail.",
        remedy::Advice{"From the same cuDNN zip, copy " + join_prose(copies)});
    // People who only run frameworks copy the DLLs alone, on purpose.
    if (!lacks_dlls && !cudnn.header_version && !cudnn.has_import_library.is(true)) {
        finding.severity = Severity::Note;
    }
    findings.push_back(std::move(finding));
}

/// cuDNN 9's installer puts nothing on `PATH`.
void check_cudnn_on_path(const Situation& situation, Findings& findings) {
    const Cudnn* cudnn = cudnn_off_path(situation.machine);
    if (cudnn == nullptr ||
        any_of(findings, [](const Finding& other) { return other.id == FindingId::CudnnMissing; })) {
        return;
    }
    Finding finding = cudnn_warning(
        situation.machine, *cudnn, FindingId::CudnnMissing,
        fmt::format("cuDNN {} is installed, but is not on PATH", cudnn->version()->str()),
        fmt::format("PATH lacks {}, so programs that bring no cuDNN of their own will not find it.", cudnn->path),
        put_on_windows_path(situation.machine, {cudnn->path}));
    finding.severity = situation.needs.cudnn ? Severity::Error : Severity::Warning;
    findings.push_back(std::move(finding));
}

void check_zlibwapi(const Situation& situation, Findings& findings) {
    const Cudnn* cudnn = cudnn_lacking_zlibwapi(situation.machine, situation.tables);
    if (cudnn == nullptr) {
        return;
    }
    Finding finding = cudnn_warning(
        situation.machine, *cudnn, FindingId::ZlibMissing,
        fmt::format("cuDNN {} needs zlibwapi.dll, which is missing", cudnn->version()->str()),
        fmt::format("No 64-bit one is on PATH. Programs that use the cuDNN in {} will stop at their first convolution.",
                    cudnn->path),
        remedy::InstallSystemPart{remedy::InstallSystemPart::Part::Zlib});
    const auto loads_it = [&](const InstalledFramework* installed) {
        return installed->has_own_cuda.is(false) && installed->cudnn &&
               installed->cudnn->major() == cudnn->version()->major() && cudnn->loadable.is(true);
    };
    if (situation.needs.cudnn || any_of(checks::cuda_frameworks(situation), loads_it)) {
        finding.severity = Severity::Error;
    }
    findings.push_back(std::move(finding));
}

} // namespace

void check_windows_cudnn(const Situation& situation, Findings& findings) {
    const Machine& machine = situation.machine;
    // A paste shows some of a cuDNN's files, and says nothing of the others.
    if (!machine.system.is_windows() || !machine.cudnns.complete) {
        return;
    }
    check_cudnn_on_path(situation, findings);
    const Toolkit* toolkit = checks::toolkit_in_use(machine);
    if (toolkit != nullptr && toolkit->origin != Origin::Conda) {
        const bool has_dlls = any_of(machine.cudnns, [](const Cudnn& cudnn) { return cudnn.loadable.is(true); });
        for (const Cudnn& cudnn : machine.cudnns) {
            if (cudnn.version() && is_inside(cudnn.path, toolkit->path) && (cudnn.library_version || !has_dlls)) {
                check_copy(machine, cudnn, *toolkit, findings);
            }
        }
    }
    check_zlibwapi(situation, findings);
}

} // namespace cudacheck
