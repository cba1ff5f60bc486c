#include "cudacheck/report/download.hpp"

#include "cli/fetch_meter.hpp"
#include "cli/fleet_plan.hpp"
#include "cli/plan_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/report/plan.hpp"
#include "cudacheck/shell/script.hpp"

namespace cudacheck::cli {
namespace {

Exit run_download(const Invocation& invocation) {
    if (names_fleet(invocation)) {
        throw InputError("download serves one machine, and --from names several; plan --from gives their build, which "
                         "download takes with one snapshot, --framework NAME==VERSION and --cuda");
    }
    const std::string folder = invocation.arguments.value("--dir");
    const bool as_json = invocation.format == Format::Json;
    const Plan plan = make_offline_plan(invocation.context, plan_input_of(invocation));
    if (!plan.solution.selection) {
        invocation.emit(as_json ? plan_json(plan) : plan_text(plan, invocation.style));
        return Exit::Failed;
    }
    const std::string script = plan.machine.system.is_windows() ? shell::ps1_script(shell::script_of(plan))
                                                                : shell::sh_script(shell::script_of(plan));
    const DownloadedPlan download = download_plan(invocation.context, *make_native_writable_host(), plan, script,
                                                  folder, fetch_options_of(invocation));
    if (as_json) {
        invocation.emit(download_json(plan, download));
    } else if (download.failure.empty()) {
        invocation.emit(download_text(plan, download, invocation.style));
    }
    if (!download.failure.empty()) {
        tell_user(download.failure);
        tell_user("what was fetched is kept, and the same command goes on from there");
        return Exit::Failed;
    }
    return Exit::Ok;
}

} // namespace

Subcommand download_command() {
    std::vector<Option> options{
        {.name = "--dir", .value = "DIR", .help = "the folder for the files and their script", .required = true}};
    for (Option& option : plan_options()) {
        if (option.name == "--from") {
            option.help = "read the machine from one snapshot or pasted text";
        }
        options.push_back(std::move(option));
    }
    return {.name = "download",
            .summary = "fetch a plan's files and wheels into a folder, with a script that installs them",
            .options = std::move(options),
            .examples =
                "cudacheck download --toolkit --cudnn --method archive --dir cuda-offline\n"
                "cudacheck download --os rocky9 --gpu A100 --driver 580 --framework pytorch --dir torch-offline",
            .run = run_download};
}

} // namespace cudacheck::cli
