#include "app/verify/framework_scripts.hpp"
#include "app/verify/stages.hpp"
#include "cudacheck/core/path.hpp"

#include <fmt/core.h>

namespace cudacheck::ladder {
namespace {

using Outcome = Stage::Outcome;

Stage ended(Outcome outcome, std::string detail) { return {Stage::Kind::Framework, outcome, std::move(detail)}; }

Stage run_script(const Site& site, Framework framework, const std::string& script) {
    // In a folder of its own, so that nothing in the user's working folder is imported in a framework's place.
    const auto path = site.write(fmt::format("try_{}.py", name_of(framework)), script);
    if (!path) {
        return ended(Outcome::Failed, "its script cannot be written to a temporary folder: " + path.error().message);
    }
    Command command = site.slow_command({site.machine.python->executable, "-B", *path});
    // JAX and TensorFlow would take most of the GPU's memory, and CuPy would write to the user's home.
    command.environment = {{"XLA_PYTHON_CLIENT_PREALLOCATE", "false"},
                           {"TF_FORCE_GPU_ALLOW_GROWTH", "true"},
                           {"CUPY_CACHE_DIR", join_path(*site.scratch, "cupy-cache")}};
    const ProcessResult result = site.context.host.run(command);
    const auto where = words_of_success(result);
    return where ? ended(Outcome::Passed, fmt::format("a matrix product and a convolution {} match the CPU's", *where))
                 : failed_by(Stage::Kind::Framework, "the computation", result);
}

} // namespace

Stage try_framework(const Site& site, Framework framework) {
    const InstalledFramework* installed = site.machine.find(framework);
    const FrameworkSpec* spec = site.options.needs.find(framework);
    const bool is_requested = !site.options.needs.frameworks.empty();
    if (installed == nullptr) {
        const Inventory<InstalledFramework>& frameworks = site.machine.frameworks;
        return ended(Outcome::Failed,
                     frameworks.complete ? "it is not installed" : "it was not found: " + frameworks.reason);
    }
    if (spec != nullptr && installed->version && !spec->constraint.allows(*installed->version)) {
        return ended(Outcome::Failed, fmt::format("{} is installed, not {}", installed->version->str(), spec->str()));
    }
    if (installed->lacks_cuda()) {
        return ended(is_requested ? Outcome::Failed : Outcome::Skipped, "this build is not for CUDA");
    }
    const auto script = framework_script(framework);
    if (!script) {
        return ended(Outcome::Skipped, "verify has no computation for it; doctor checks it");
    }
    if (!site.gpu_works()) {
        return ended(Outcome::Skipped, "it needs a working GPU");
    }
    if (!site.machine.python.is_present() || site.machine.python->executable.empty()) {
        return ended(is_requested ? Outcome::Failed : Outcome::Skipped, "its environment has no interpreter");
    }
    if (!site.machine.python->was_chosen()) {
        return not_run(Stage::Kind::Framework, site.machine.python->executable);
    }
    return run_script(site, framework, *script);
}

} // namespace cudacheck::ladder
