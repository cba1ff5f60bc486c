#include "cudacheck/report/matrix.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "report/json_values.hpp"

namespace cudacheck {
namespace {

using namespace json_values;
using Object = JsonObject;

Json capability_json(const Architecture* architecture) { return architecture->capability.str(); }

Json versions_json(const std::vector<Version>& versions) {
    return each(versions, [](const Version& version) { return version; });
}

Json date_json(const std::optional<Date>& date) { return date ? Json(date->str()) : Json(); }

Json architecture_json(const Architecture* architecture) {
    if (architecture == nullptr) {
        return {};
    }
    return Object{{"compute_capability", capability_json(architecture)},
                  {"name", architecture->name},
                  {"tegra", architecture->tegra},
                  {"first_toolkit", architecture->first_toolkit},
                  {"last_toolkit", architecture->last_toolkit},
                  {"first_driver_branch", architecture->first_driver_branch},
                  {"last_driver_branch", architecture->last_driver_branch},
                  {"first_cudnn", architecture->first_cudnn},
                  {"last_cudnn", architecture->last_cudnn},
                  {"open_modules", architecture->open_modules},
                  {"weak", architecture->weak}};
}

Json branch_json(const DriverBranch* branch) {
    if (branch == nullptr) {
        return {};
    }
    return Object{{"number", branch->number},
                  {"kind", branch->kind},
                  {"end_of_life", date_json(branch->end_of_life)},
                  {"latest_linux", branch->latest_linux},
                  {"latest_windows", branch->latest_windows},
                  {"weak", branch->weak}};
}

Json suited_json(const SuitedBuild& suited) {
    const FrameworkBuild& build = *suited.build;
    return Object{{"build", build.build}, {"cuda", build.cuda}, {"support", suited.suits}, {"weak", build.weak}};
}

Json releases_json(const std::vector<NewestRelease>& releases) {
    return each(releases, [](const NewestRelease& release) {
        return Object{{"name", release.framework},
                      {"version", release.builds.empty() ? Json() : Json(release.builds.front().build->version)},
                      {"builds", each(release.builds, suited_json)}};
    });
}

Json build_json(const BuildSupport& support) {
    const FrameworkBuild& build = *support.build;
    const GpuCode code = build.code.value_or(GpuCode{});
    return Object{{"version", build.version},
                  {"build", build.build},
                  {"cuda", build.cuda},
                  {"cudnn", build.cudnn},
                  {"libraries", build.libraries},
                  {"minimum_driver", support.minimum_driver},
                  {"compute_capabilities", each(support.architectures, capability_json)},
                  {"sass", each(code.sass, [](GpuTarget target) { return target.sass_name(); })},
                  {"ptx", each(code.ptx, [](GpuTarget target) { return target.ptx_name(); })},
                  {"python", text_or_null(build.python.str())},
                  {"glibc", build.glibc_min},
                  {"numpy", text_or_null(build.numpy.str())},
                  {"torch", text_or_null(build.torch.str())},
                  {"package", build.package.str()},
                  {"index", text_or_null(build.index)},
                  {"default", build.is_default},
                  {"plannable", !build.unplannable},
                  {"caveat", text_or_null(build.caveat)},
                  {"weak", build.weak}};
}

Json range_json(std::optional<int> lowest, std::optional<int> highest) {
    return Object{{"min", lowest}, {"max", highest}};
}

Object members_of(const Catalogue& catalogue) {
    return {{"newest", Object{{"toolkit", catalogue.newest_toolkit->releases.back().version},
                              {"driver_branch", catalogue.newest_branch->number},
                              {"cudnn", catalogue.newest_cudnn}}},
            {"architectures", each(catalogue.architectures, architecture_json)},
            {"frameworks", releases_json(catalogue.frameworks)}};
}

Object members_of(const GpuSupport& gpu) {
    return {{"gpu", Object{{"name", text_or_null(gpu.name)},
                           {"compute_capability", gpu.capability.str()},
                           {"architecture", architecture_json(gpu.architecture)}}},
            {"frameworks", releases_json(gpu.frameworks)}};
}

Object members_of(const DriverSupport& driver) {
    return {{"driver", Object{{"version", driver.reach.version},
                              {"branch", branch_json(driver.branch)},
                              {"newer_than_tables", driver.reach.at_least},
                              {"cuda", driver.reach.cuda},
                              {"minor_compatible_cuda", driver.minor_compatible_cuda},
                              {"forward_compatible_cuda", versions_json(driver.forward_compatible_cuda)},
                              {"compute_capabilities", each(driver.architectures, capability_json)}}},
            {"frameworks", releases_json(driver.frameworks)}};
}

Object members_of(const ToolkitSupport& toolkit) {
    const ToolkitSeries& series = *toolkit.series;
    const auto release_json = [](const ToolkitRelease& release) {
        return Object{{"version", release.version}, {"nvcc", release.nvcc}, {"date", date_json(release.date)}};
    };
    return {{"toolkit", Object{{"version", series.cuda},
                               {"releases", each(series.releases, release_json)},
                               {"native_driver", toolkit.native_driver},
                               {"minimum_driver", toolkit.minimum_driver},
                               {"compute_capabilities", each(toolkit.architectures, capability_json)},
                               {"gcc", range_json(series.limits.gcc_min, series.limits.gcc_max)},
                               {"clang", range_json(series.limits.clang_min, series.limits.clang_max)},
                               {"msc_ver", range_json(series.limits.msvc_min, series.limits.msvc_max)},
                               {"glibc_max", series.glibc_max},
                               {"cudnn", versions_json(toolkit.cudnn)},
                               {"weak", series.weak}}},
            {"frameworks", releases_json(toolkit.frameworks)}};
}

Object members_of(const FrameworkSupport& framework) {
    return {{"framework", Object{{"name", framework.spec.framework}, {"builds", each(framework.builds, build_json)}}}};
}

} // namespace

std::string matrix_json(const MatrixAnswer& answer) {
    Json report = Object{
        {"schema", 1}, {"tables_updated", answer.tables_updated.str()}, {"platform", platform_name(answer.platform)}};
    for (auto& [key, value] : std::visit([](const auto& support) { return members_of(support); }, answer.support)) {
        report[key] = std::move(value);
    }
    return json_text(report);
}

} // namespace cudacheck
