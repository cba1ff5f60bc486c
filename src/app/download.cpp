#include "cudacheck/app/download.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/download/wheels.hpp"

namespace cudacheck {
namespace {

std::vector<Download> files_of(const Plan& plan) {
    std::vector<Download> files;
    for (const Step& step : plan.steps) {
        for (const Download& download : step.downloads()) {
            if (!any_of(files, [&](const Download& other) { return other.file == download.file; })) {
                files.push_back(download);
            }
        }
    }
    return files;
}

void prepare_download_folder(const Host& host, WritableHost& disk, const DownloadedPlan& target) {
    if (const Result<Done> made = disk.make_folder(target.folder); !made) {
        throw InputError("cannot make the folder " + made.error().message);
    }
    if (!host.can(Access::ReadWrite, target.folder)) {
        throw InputError("cannot write into the folder " + target.folder);
    }
    const std::string script = join_path(target.folder, target.script);
    if (host.exists(script) && !contains(host.read(script).value_or(""), "by cudacheck")) {
        throw InputError(script + " is not a script of cudacheck's, so it is not replaced; choose another --dir");
    }
}

} // namespace

Plan make_offline_plan(const Context& context, PlanInput input) {
    input.options.wheels_beside = true;
    return make_plan(context, input);
}

DownloadedPlan download_plan(const Context& context, WritableHost& disk, const Plan& plan, const std::string& script,
                             const std::string& folder, const FetchOptions& options) {
    DownloadedPlan result{.folder = folder,
                          .script = plan.machine.system.is_windows() ? "install.ps1" : "install.sh",
                          .files = files_of(plan)};
    prepare_download_folder(context.host, disk, result);
    if (const Result<Done> fetched = fetch_files(context.host, disk, result.files, folder, options); !fetched) {
        result.failure = fetched.error().message;
        return result;
    }
    const InstallSite site{plan.machine, plan.options, context.tables};
    const WheelSet wanted = wheels_for(*plan.solution.selection, site);
    Result<std::vector<std::string>> wheels = fetch_wheels(context.host, disk, wanted, site, folder, options);
    if (!wheels) {
        result.failure = wheels.error().message;
        return result;
    }
    result.wheels = std::move(*wheels);
    if (const Result<Done> written = disk.write(join_path(folder, result.script), script); !written) {
        result.failure = "cannot write " + written.error().message;
    }
    return result;
}

} // namespace cudacheck
