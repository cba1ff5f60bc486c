#include "installer/methods.hpp"
#include "installer/package_manager.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/matrix/rules/package_sources.hpp"
#include "cudacheck/matrix/rules/rules.hpp"
#include "cudacheck/tables/systems.hpp"
#include "cudacheck/tables/toolkits.hpp"
#include "installer/logins.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

constexpr std::string_view environment_folder = "/opt/venv";

using Lines = std::vector<std::string>;

/// Works out the image for one selection.
class Recipe {
public:
    Recipe(const Selection& selection, const InstallSite& site)
        : selection_(selection), site_(site), arch_(arch_of(site.machine.system)), image_(choose_image()) {
        inside_.system = system_in(image_, arch_);
        inside_.gpus = site.machine.gpus;
        options_.environment.clear();
        inside_.python = PythonEnvironment{.executable = fmt::format("{}/bin/python", environment_folder),
                                           .prefix = std::string(environment_folder),
                                           .version = wanted_python(),
                                           .kind = PythonEnvironment::Kind::Venv};
    }

    Lines lines() const {
        Lines lines{fmt::format("# Minimum driver on the host: {}. Building needs no GPU.", minimum_host_driver()),
                    fmt::format("FROM {}:{}", site_.tables.get<ImageTable>().name, tag())};
        if (!runs_natively()) {
            append(lines, {"# The host runs this CUDA by minor-version compatibility, which the image would refuse.",
                           "ENV NVIDIA_DISABLE_REQUIRE=1"});
        }
        append(lines, cudnn_lines());
        append(lines, python_lines());
        return lines;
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
    std::string minimum_host_driver() const {
        const bool windows = site_.machine.system.has_windows_driver();
        std::optional<Version> minimum = minimum_driver(image_.cuda.series(), windows, site_.tables);
        const ToolkitSeries* series = site_.tables.get<ToolkitTable>().find(image_.cuda);
        if (series != nullptr && runs_natively()) {
            minimum = std::max(minimum, native_driver(*series, windows));
        }
        return minimum ? minimum->str() : "not known";
    }

    std::string apt_line(const PackageManager::Names& packages, std::string_view options) const {
        const PackageManager apt = PackageManager::require(inside());
        return fmt::format("RUN {} && {} && rm -rf /var/lib/apt/lists/*", apt.run("update"),
                           apt.install(packages, options));
    }

    Lines cudnn_lines() const {
        if (!selection_.cudnn || holds_cudnn()) {
            return {};
        }
        const CudnnChoice& cudnn = *selection_.cudnn;
        return {apt_line(cudnn_packages(inside_.system, cudnn.version, cudnn.cuda_major, site_.tables),
                         "--allow-downgrades --allow-change-held-packages")};
    }

    Lines python_lines() const {
        if (selection_.frameworks.empty()) {
            return {};
        }
        Lines lines{apt_line({"python3-venv", "python3-dev"}, "--no-install-recommends"), "ENV PIP_NO_CACHE_DIR=1"};
        if (has_wanted_python(image_)) {
            lines.push_back(fmt::format("RUN python3 -m venv {}", environment_folder));
        } else {
            lines.push_back(fmt::format("RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install uv && "
                                        "UV_PYTHON_INSTALL_DIR=/opt/python /opt/uv/bin/uv venv --seed --python {} {}",
                                        wanted_python().value_or(Version{3}).str(), environment_folder));
        }
        lines.push_back(fmt::format("ENV PATH={}/bin:$PATH", environment_folder));

        Selection fresh = selection_;
        fresh.installer = PythonManager::Pip;
        for (FrameworkChoice& choice : fresh.frameworks) {
            choice.remove.clear();
        }
        // A secret mount leaves nothing in the image.
        std::string run = "RUN ";
        if (has_index_login(options_)) {
            lines.emplace_back("# The index needs a login: docker build --secret id=netrc,src=$HOME/.netrc");
            run += "--mount=type=secret,id=netrc,target=/root/.netrc ";
        }
        for (const Step& step : python_steps(fresh, inside())) {
            if (!step.commands.empty()) {
                lines.push_back(run + join(step.commands, " && "));
            }
        }
        return lines;
    }

    const Selection& selection_;
    const InstallSite& site_;
    CpuArch arch_;
    const Image& image_;
    Machine inside_;
    InstallOptions options_ = site_.options;
};

} // namespace

std::string dockerfile(const Selection& selection, const InstallSite& site) {
    return join(Recipe(selection, site).lines(), "\n") + "\n";
}

} // namespace cudacheck
