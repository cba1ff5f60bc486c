#include "matrix/checks/severity.hpp"
#include "matrix/checks/software_checks.hpp"

#include "cudacheck/core/lists.hpp"
#include "matrix/checks/labels.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using namespace checks;

remedy::Replan replan_cudnn() { return {{.needs = {.toolkit = true, .cudnn = true}}}; }

std::string located(const Cudnn& cudnn) {
    return "cuDNN " + cudnn.version()->str() + (cudnn.path.empty() ? "" : " in " + cudnn.path);
}

Finding cudnn_finding(FindingId id, std::string summary, std::string evidence) {
    return {
        id, Severity::Warning, Area::Cudnn, std::nullopt, std::move(summary), {std::move(evidence)}, {replan_cudnn()}};
}

void check_header(const Cudnn& cudnn, Findings& faults) {
    const auto& header = cudnn.header_version;
    const auto& library = cudnn.library_version;
    if (!cudnn.halves_differ()) {
        return;
    }
    Finding finding =
        cudnn_finding(FindingId::CudnnVersionMismatch,
                      fmt::format("cuDNN's header is {}, but its library is {}", header->str(), library->str()),
                      fmt::format("What you compile against {} may fail to link with, or be refused by, {}.",
                                  cudnn.header_path.empty() ? "the header" : cudnn.header_path, located(cudnn)));
    finding.remedies = {remedy::Advice{"Install the header and the library from one cuDNN release, and remove the "
                                       "files that the other left behind."}};
    faults.push_back(std::move(finding));
}

void check_cuda_major(const Machine& machine, const Cudnn& cudnn, Findings& faults) {
    const Toolkit* toolkit = toolkit_in_use(machine);
    const auto is_its_own = [&](const Toolkit& one) {
        return !one.version || one.version->major() == cudnn.cuda_major;
    };
    // The Windows installer brings a build for each CUDA.
    const auto is_fitting_twin = [&](const Cudnn& other) {
        return cudnn.origin == Origin::Exe && !cudnn.loadable.is(true) && other.origin == Origin::Exe &&
               toolkit->version && other.cuda_major == toolkit->version->major();
    };
    if (cudnn.cuda_major && toolkit != nullptr && machine.toolkits.complete && !any_of(machine.toolkits, is_its_own) &&
        !any_of(machine.cudnns, is_fitting_twin)) {
        faults.push_back(cudnn_finding(
            FindingId::CudnnVersionMismatch,
            fmt::format("cuDNN is built for CUDA {}, but the toolkit is {}", *cudnn.cuda_major, label(*toolkit)),
            fmt::format("Programs that use {} need libraries of a CUDA that is not installed.", located(cudnn))));
    }
}

void check_gpus(const Situation& situation, const Cudnn& cudnn, Findings& faults) {
    for (const Gpu* gpu : distinct_gpus(situation.machine)) {
        if (cudnn_supports(*cudnn.version(), *gpu->capability, situation.tables) == Support::Dropped) {
            faults.push_back(
                cudnn_finding(FindingId::CudnnDroppedGpu,
                              fmt::format("cuDNN {} no longer supports the {}", cudnn.version()->str(), gpu->label()),
                              fmt::format("Convolutions will fail on {} in programs that use {}.",
                                          gpu->capability->sm(), located(cudnn))));
        }
    }
}

} // namespace

void check_cudnn(const Situation& situation, Findings& findings) {
    const Machine& machine = situation.machine;
    Findings faults;
    bool has_library = false;
    bool has_sound_one = false;
    for (const Cudnn& cudnn : machine.cudnns) {
        // What an environment holds is judged with the frameworks that load it.
        const bool is_judged = cudnn.origin != Origin::Pip && (cudnn.origin != Origin::Conda || situation.needs.cudnn);
        if (!is_judged || !cudnn.version()) {
            continue;
        }
        const std::size_t before = faults.size();
        check_header(cudnn, faults);
        check_cuda_major(machine, cudnn, faults);
        check_gpus(situation, cudnn, faults);
        for (std::size_t index = before; index < faults.size(); ++index) {
            faults[index].places = std::vector{place_of(machine.cudnns, cudnn)};
        }
        has_library = has_library || cudnn.library_version;
        has_sound_one = has_sound_one || (cudnn.library_version && faults.size() == before);
    }
    for (Finding& fault : faults) {
        fault.severity = situation.needs.cudnn && !has_sound_one ? Severity::Error : Severity::Warning;
    }
    append(findings, faults);
    if (situation.needs.cudnn && !has_library && machine.cudnns.complete) {
        findings.push_back(
            cudnn_finding(FindingId::CudnnMissing, "no cuDNN is installed for the system",
                          "Its library is in no toolkit and no library folder. The toolkit does not include it."));
        findings.back().severity = Severity::Error;
    }
}

} // namespace cudacheck
