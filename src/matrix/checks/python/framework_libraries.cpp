#include "matrix/checks/severity.hpp"
#include "matrix/checks/software_checks.hpp"

#include "cudacheck/core/lists.hpp"
#include "matrix/checks/labels.hpp"
#include "matrix/checks/replan.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using namespace checks;

struct Loader {
    const Situation& situation;
    const InstalledFramework& installed;
    const FrameworkBuild* row;

    Finding finding(FindingId id, std::string summary, std::vector<std::string> evidence) const {
        const bool falls_back = installed.framework.has(Trait::FallsBackToCpu);
        evidence.emplace_back(falls_back && id != FindingId::CudnnVersionMismatch ? "It will fall back to the CPU."
                                                                                  : "It will fail when it needs them.");
        return framework_finding(situation, installed, id, std::move(summary), std::move(evidence));
    }
    /// Mended by just these, where its own metadata asks for them. A project's sync brings them by itself.
    Finding lacking(Finding finding, const std::vector<Dependency>& required) const {
        if (!required.empty() && machine().manifest() == nullptr) {
            finding.remedies = {remedy::ChangePackages{.install = required}};
        }
        return finding;
    }
    std::vector<Dependency> required_cudnn() const {
        const Package* package = machine().package(installed.distribution);
        const Dependency* wheel =
            package != nullptr ? find_named(package->dependencies, cudnn_wheel_name(*installed.cuda)) : nullptr;
        return wheel != nullptr ? std::vector{*wheel} : std::vector<Dependency>();
    }
    std::string_view title() const { return installed.framework.title(); }
    const Machine& machine() const { return situation.machine; }
    bool uses_system() const { return row != nullptr && row->libraries == FrameworkBuild::Libraries::System; }
};

Finding not_found_by_loader(const Loader& loader, FindingId id, const std::string& what, const std::string& folder) {
    const char* variable = library_path_variable(family_of(loader.machine().system));
    Finding finding = loader.finding(id, fmt::format("{} will not find {}", loader.title(), what),
                                     {fmt::format("{} holds its libraries, and is not searched for any.", folder)});
    // A program can still add the folder itself, or have it built in.
    if (!is_requested(loader.situation.needs, loader.installed.framework)) {
        finding.severity = Severity::Warning;
    }
    finding.remedies = {remedy::EditSearchPath{.variable = variable, .prepend = {folder}, .persist = true}};
    return finding;
}

// The CUDA runtime

bool may_serve(const Loader& loader, const Version& toolkit) {
    constexpr int first_major_with_one_name = 11;
    const Version& cuda = *loader.installed.cuda;
    if (toolkit.size() == 1) {
        return toolkit.major() == cuda.major();
    }
    // Before CUDA 11 the libraries' names changed with each minor release.
    return loader.row != nullptr ? accepts_cuda(*loader.row, toolkit)
                                 : toolkit.starts_with(cuda.prefix(cuda.major() < first_major_with_one_name ? 2 : 1));
}

std::vector<const Toolkit*> serving_toolkits(const Loader& loader) {
    std::vector<const Toolkit*> toolkits;
    for (const Toolkit& toolkit : loader.machine().toolkits) {
        if (!toolkit.version || may_serve(loader, *toolkit.version)) {
            toolkits.push_back(&toolkit);
        }
    }
    return toolkits;
}

Finding no_serving_toolkit(const Loader& loader) {
    const Inventory<Toolkit>& toolkits = loader.machine().toolkits;
    const std::string need = fmt::format("{} loads the libraries of CUDA {}, and its environment lacks them.",
                                         label(loader.installed), loader.installed.cuda->str());
    if (toolkits.items.empty()) {
        Finding finding =
            loader.finding(FindingId::CudaLibraryMissing,
                           fmt::format("the CUDA libraries that {} needs are not installed", loader.title()),
                           {need, "No toolkit is installed either."});
        // Nothing shows that the user wants it on the GPU, so it is treated as a CPU package.
        if (finding.severity != Severity::Error && loader.installed.framework.has(Trait::AlsoForCpu)) {
            finding.severity = Severity::Note;
        }
        return finding;
    }
    std::vector<std::string> others;
    for (const Toolkit& toolkit : toolkits) {
        add_once(others, label(toolkit));
    }
    Finding finding = loader.finding(FindingId::ToolkitFrameworkMismatch,
                                     fmt::format("{} needs CUDA {}, but the toolkit is {}", loader.title(),
                                                 loader.installed.cuda->str(), join_prose(others)),
                                     {need});
    if (!toolkits.complete) {
        finding.severity = Severity::Warning;
        finding.evidence.emplace_back("That is, unless another toolkit is installed too.");
    }
    return finding;
}

/// Whether the runtime may be there, so that cuDNN is worth judging.
bool check_runtime(const Loader& loader, Findings& findings) {
    const Fact<bool>& own = loader.installed.has_own_cuda;
    const Inventory<Toolkit>& seen = loader.machine().toolkits;
    if (own.is(true) || (!own.is(false) && !loader.uses_system())) {
        return true;
    }
    const std::vector<const Toolkit*> toolkits = serving_toolkits(loader);
    if (toolkits.empty() && (seen.complete ? own.is(false) : !seen.items.empty())) {
        findings.push_back(no_serving_toolkit(loader));
        return false;
    }
    if (!toolkits.empty() && !loader.installed.framework.has(Trait::FindsToolkit) &&
        all_of(toolkits, [](const Toolkit* toolkit) { return toolkit->loadable.is(false); })) {
        findings.push_back(not_found_by_loader(loader, FindingId::CudaLibraryMissing, label(*toolkits.front()),
                                               toolkits.front()->library_folder));
    }
    return true;
}

// cuDNN

std::string wanted_cudnn(const Version& floor) {
    return floor.minor() == 0 ? fmt::format("cuDNN {}", floor.major())
                              : fmt::format("cuDNN {} or a later {}.x", floor.str(), floor.major());
}

/// The environment's own cuDNN of the right major, which wins over the system's.
const Package* environment_cudnn(const Loader& loader, const Version& floor) {
    const std::string wheel = cudnn_wheel_name(*loader.installed.cuda);
    return find_first(loader.machine().packages, [&](const Package& package) {
        return (package.name == wheel || package.name == "cudnn" || package.name == "libcudnn") &&
               package.version.major() == floor.major();
    });
}

/// The frameworks whose pins put this package there.
std::vector<Framework> pinned_by(const Loader& loader, const Package& cudnn) {
    std::vector<Framework> owners;
    for (const InstalledFramework& other : loader.machine().frameworks) {
        const Package* package = loader.machine().package(other.distribution);
        if (other.framework != loader.installed.framework && package != nullptr &&
            find_named(package->dependencies, cudnn.name) != nullptr) {
            owners.push_back(other.framework);
        }
    }
    return owners;
}

Finding environment_cudnn_too_old(const Loader& loader, const Version& floor, const Package& cudnn) {
    Finding finding = loader.finding(
        FindingId::CudnnVersionMismatch,
        fmt::format("the environment's cuDNN is too old for {}", label(loader.installed)),
        {fmt::format("It needs the libraries of {}, and loads those of {}.", wanted_cudnn(floor), label(cudnn))});
    remedy::Replan plan = replan_framework(loader.situation, loader.installed.framework);
    for (const Framework& owner : pinned_by(loader, cudnn)) {
        finding.evidence.push_back(fmt::format("{} pins that release.", owner.title()));
        plan.request.needs.frameworks.push_back(
            replan_framework(loader.situation, owner).request.needs.frameworks.front());
    }
    finding.remedies = {plan};
    return finding;
}

bool is_already_added(const Findings& findings, const std::string& folder) {
    return any_of(findings, [&](const Finding& finding) {
        const auto* edit =
            finding.remedies.empty() ? nullptr : std::get_if<remedy::EditSearchPath>(finding.remedies.data());
        return finding.id == FindingId::CudaLibraryMissing && edit != nullptr && has(edit->prepend, folder);
    });
}

void check_system_cudnn(const Loader& loader, const Version& floor, Findings& findings) {
    const Inventory<Cudnn>& seen = loader.machine().cudnns;
    std::vector<const Cudnn*> serving;
    std::vector<std::string> others;
    for (const Cudnn& cudnn : seen) {
        const auto& version = seen.complete ? cudnn.library_version : cudnn.version();
        const bool same_cuda = !cudnn.cuda_major || cudnn.cuda_major == loader.installed.cuda->major();
        if (version && same_cuda && meets_cudnn_floor(*version, floor)) {
            serving.push_back(&cudnn);
        } else if (version) {
            add_once(others, version->str() + (same_cuda ? "" : fmt::format(" for CUDA {}", *cudnn.cuda_major)));
        }
    }
    const std::string need = fmt::format("{} loads the libraries of {} for CUDA {}.", label(loader.installed),
                                         wanted_cudnn(floor), loader.installed.cuda->major());
    if (serving.empty() && !others.empty()) {
        findings.push_back(loader.finding(
            FindingId::CudnnVersionMismatch,
            fmt::format("{} needs {}, but finds {}", loader.title(), wanted_cudnn(floor), join_prose(others)), {need}));
        findings.back().severity = seen.complete ? findings.back().severity : Severity::Warning;
    } else if (serving.empty() && seen.complete) {
        const std::string summary = fmt::format("the cuDNN that {} needs is not installed", loader.title());
        findings.push_back(
            loader.lacking(loader.finding(FindingId::CudnnMissing, summary, {need}), loader.required_cudnn()));
    } else if (!serving.empty() && !is_already_added(findings, serving.front()->path) &&
               all_of(serving, [](const Cudnn* cudnn) { return cudnn->loadable.is(false); })) {
        findings.push_back(not_found_by_loader(loader, FindingId::CudnnMissing,
                                               "cuDNN " + serving.front()->version()->str(), serving.front()->path));
    }
}

bool requires_package(const Loader& loader, std::string_view prefix) {
    const Package* package = loader.machine().package(loader.installed.distribution);
    return package != nullptr &&
           any_of(package->dependencies, [&](const Dependency& one) { return one.name.starts_with(prefix); });
}

void check_cudnn_of(const Loader& loader, Findings& findings) {
    const Framework& framework = loader.installed.framework;
    const bool holds_its_own =
        framework.has(Trait::HoldsCudnn) && !requires_package(loader, "nvidia-cudnn") && !loader.uses_system();
    const auto floor = framework.has(Trait::NoCudnn) || holds_its_own
                           ? std::nullopt
                           : cudnn_floor(loader.installed, loader.machine(), loader.situation.tables);
    if (!floor) {
        return;
    }
    if (const Package* own = environment_cudnn(loader, *floor)) {
        if (!meets_cudnn_floor(own->version, *floor)) {
            findings.push_back(environment_cudnn_too_old(loader, *floor, *own));
        }
    } else if (loader.machine().packages.complete ||
               (loader.uses_system() && !loader.installed.has_own_cuda.is(true))) {
        check_system_cudnn(loader, *floor, findings);
    }
}

/// A wheel installed without its dependencies, or one of them removed since.
void check_required_wheels(const Loader& loader, Findings& findings) {
    const Machine& machine = loader.machine();
    const Package* package = machine.package(loader.installed.distribution);
    if (package == nullptr || !loader.installed.stock_wheel || !machine.packages.complete ||
        !machine.toolkits.complete || !serving_toolkits(loader).empty()) {
        return;
    }
    std::vector<std::string> missing;
    std::vector<Dependency> required;
    for (const Dependency& dependency : package->dependencies) {
        const auto wheel = NvidiaWheel::parse(dependency.name);
        const bool is_runtime = dependency.name == "cuda-toolkit";
        const auto supplies = [&](const Package& one) {
            const auto other = NvidiaWheel::parse(one.name);
            return other && other->part == (is_runtime ? "cuda-runtime" : wheel->part);
        };
        if ((is_runtime || (wheel && wheel->part != "cudnn")) && !any_of(machine.packages, supplies)) {
            missing.push_back(dependency.name);
            required.push_back(dependency);
        }
    }
    if (!missing.empty()) {
        findings.push_back(loader.lacking(
            loader.finding(FindingId::CudaLibraryMissing,
                           fmt::format("CUDA libraries that {} requires are not installed", loader.title()),
                           {fmt::format("The environment lacks the libraries of {}.", join_prose(missing))}),
            required));
    }
}

} // namespace

void check_framework_libraries(const Situation& situation, Findings& findings) {
    for (const InstalledFramework* installed : cuda_frameworks(situation)) {
        // These use PyTorch's libraries, or hold all that they need.
        if (!installed->cuda || installed->framework.extends_pytorch() ||
            installed->framework.has(Trait::SelfContained)) {
            continue;
        }
        const Loader loader{situation, *installed, table_build(*installed, situation.machine.system, situation.tables)};
        const bool holds_runtime = installed->framework.has(Trait::HoldsRuntime) && !loader.uses_system();
        check_required_wheels(loader, findings);
        if (holds_runtime || check_runtime(loader, findings)) {
            check_cudnn_of(loader, findings);
        }
    }
}

} // namespace cudacheck
