#include "installer/methods.hpp"
#include "installer/package_manager.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/matrix/rules/package_sources.hpp"
#include "cudacheck/matrix/rules/rules.hpp"
#include "cudacheck/tables/systems.hpp"
#include "cudacheck/tables/toolkits.hpp"
#include "installer/environment/variables.hpp"
#include "installer/toolkit/parts.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

constexpr const char* environment_folder = "/opt/venv";

/// Works out the image for one selection.
class Recipe {
public:
    Recipe(const Selection& selection, const InstallSite& site)
        : selection_(selection), site_(site), arch_(arch_of(site.machine.system)), image_(choose_image()) {
        inside_.system = system_in(image_, arch_);
        inside_.gpus = site.machine.gpus;
        options_.environment.clear();
        inside_.python = PythonEnvironment{.executable = fmt::format("{}/bin/python", environment_folder),
                                           .prefix = environment_folder,
                                           .version = wanted_python(),
                                           .kind = PythonEnvironment::Kind::Venv};
    }

    ImageRecipe recipe() const {
        ImageRecipe recipe{.base = site_.tables.get<ImageTable>().name + ":" + tag(),
                           .minimum_driver = minimum_host_driver(),
                           .outruns_driver = !runs_natively(),
                           .index_needs_login = !selection_.frameworks.empty() && has_index_login(options_),
                           .system = inside_.system,
                           .steps = {base_step()}};
        append(recipe.steps, cudnn_steps());
        append(recipe.steps, framework_steps());
        return recipe;
    }

private:
    InstallSite inside() const { return {inside_, options_, site_.tables}; }

    std::optional<Version> wanted_python() const {
        const auto python = site_.machine.python_version();
        return python ? std::optional(python->series()) : std::nullopt;
    }

    bool has_wanted_python(const Image& image) const {
        const SystemRelease* release = site_.tables.get<SystemTable>().find(system_in(image, arch_));
        return selection_.frameworks.empty() || !wanted_python() ||
               (release != nullptr && release->python == wanted_python());
    }

    bool runs_natively() const {
        const std::optional<Version>& driver = selection_.driver.version;
        const bool windows = site_.machine.system.has_windows_driver();
        return !driver || driver_runs(driver_reach(*driver, windows, site_.tables), image_.cuda.series(),
                                      site_.tables) != DriverFit::MinorCompatible;
    }

    bool can_serve(const Image& image) const {
        return selection_.toolkit && image.cuda == selection_.toolkit->version &&
               (!selection_.cudnn || image_gets_cudnn(image, arch_, selection_.cudnn->version, site_.tables));
    }

    /// The newest Ubuntu, unless only an older one has the wanted Python.
    const Image& choose_image() const {
        const Image* best = nullptr;
        for (const Image& image : site_.tables.get<ImageTable>().images) {
            if (can_serve(image) && (best == nullptr || has_wanted_python(image) || !has_wanted_python(*best))) {
                best = &image;
            }
        }
        if (best == nullptr) {
            throw InputError("no image of NVIDIA's is known to hold these versions");
        }
        return *best;
    }

    bool holds_cudnn() const { return selection_.cudnn && image_.cudnn == selection_.cudnn->version; }

    std::string tag() const {
        return holds_cudnn() || image_.devel_tag.empty() ? image_.cudnn_devel_tag : image_.devel_tag;
    }

    /// The image's own test asks for a driver that runs its CUDA natively.
    std::optional<Version> minimum_host_driver() const {
        const bool windows = site_.machine.system.has_windows_driver();
        std::optional<Version> minimum = minimum_driver(image_.cuda.series(), windows, site_.tables);
        const ToolkitSeries* series = site_.tables.get<ToolkitTable>().find(image_.cuda);
        if (series != nullptr && runs_natively()) {
            minimum = std::max(minimum, native_driver(*series, windows));
        }
        return minimum;
    }

    /// It changes nothing, and says what the base image holds.
    Step base_step() const {
        Toolkit toolkit = toolkit_part(image_.cuda, "/usr/local/cuda", Origin::NvidiaPackage, inside_.system);
        toolkit.active = true;
        Action base = Action(action::ByHand{})
                          .providing(toolkit)
                          .providing(compiler_part({}, "", true))
                          .providing(part::Python{*inside_.python});
        if (holds_cudnn()) {
            base.provides.emplace_back(cudnn_part(*selection_.cudnn, "", Origin::NvidiaPackage));
        }
        return {{StepKind::InstallToolkit}, "Start from NVIDIA's image", {base}};
    }

    Steps cudnn_steps() const {
        if (!selection_.cudnn || holds_cudnn()) {
            return {};
        }
        const CudnnChoice& cudnn = *selection_.cudnn;
        const PackageManager apt = PackageManager::require(inside());
        const Action install =
            apt.change({.packages = cudnn_packages(inside_.system, cudnn.version, cudnn.cuda_major, site_.tables),
                        .options = {"--allow-downgrades", "--allow-change-held-packages"}});
        return {Step({StepKind::InstallCudnn}, "Install cuDNN",
                     apt.refreshed(install.providing(cudnn_part(cudnn, "", Origin::NvidiaPackage))))};
    }

    Actions make_environment() const {
        if (has_wanted_python(image_)) {
            return {run({"python3", "-m", "venv", environment_folder})};
        }
        const action::Run by_uv{.words = {"/opt/uv/bin/uv", "venv", "--seed", "--python",
                                          wanted_python().value_or(Version{3}).str(), environment_folder},
                                .variables = {{"UV_PYTHON_INSTALL_DIR", "/opt/python"}}};
        return {run({"python3", "-m", "venv", "/opt/uv"}), run({"/opt/uv/bin/pip", "install", "uv"}), by_uv};
    }

    Steps framework_steps() const {
        if (selection_.frameworks.empty()) {
            return {};
        }
        const PackageManager apt = PackageManager::require(inside());
        const Action python =
            apt.change({.packages = {"python3-venv", "python3-dev"}, .options = {"--no-install-recommends"}});
        const remedy::EditSearchPath path{.variable = "PATH", .prepend = {fmt::format("{}/bin", environment_folder)}};
        Steps steps{Step({StepKind::InstallSystemPart}, "Install Python", apt.refreshed(python)),
                    passing_variables_step({.set = {{"PIP_NO_CACHE_DIR", "1"}}}, inside()),
                    Step({StepKind::PreparePython}, "Make a virtual environment", make_environment()),
                    passing_variables_step({{path}}, inside())};
        Selection fresh = selection_;
        fresh.installer = PythonManager::Pip;
        for (FrameworkChoice& choice : fresh.frameworks) {
            choice.remove.clear();
        }
        append(steps, python_steps(fresh, inside()));
        return steps;
    }

    const Selection& selection_;
    const InstallSite& site_;
    CpuArch arch_;
    const Image& image_;
    Machine inside_;
    InstallOptions options_ = site_.options;
};

} // namespace

ImageRecipe image_recipe(const Selection& selection, const InstallSite& site) {
    return Recipe(selection, site).recipe();
}

} // namespace cudacheck
