#include "cudacheck/report/update.hpp"

#include "cli/fetch_meter.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/tables/framework_catalog.hpp"

namespace cudacheck::cli {
namespace {

void require_one_purpose(const Arguments& arguments) {
    std::vector<std::string> given;
    for (const char* name : {"--from", "--mirror", "--export", "--reset"}) {
        if (arguments.has(name)) {
            given.emplace_back(name);
        }
    }
    if (arguments.has("--check") && (arguments.has("--export") || arguments.has("--reset"))) {
        given.emplace_back("--check");
    }
    const bool reads_lists = given.empty() || given.front() == "--mirror";
    for (const char* name : {"--index-url", "--framework", "--gpu-code"}) {
        if (arguments.has(name) && !reads_lists) {
            given.emplace_back(name);
        }
    }
    if (given.size() > 1) {
        throw InputError(join_prose(given) + " rule each other out");
    }
}

UpdateOutcome act(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Host& host = invocation.context.host;
    const auto disk = make_native_writable_host();
    const std::string folder = arguments.value("--data-dir");
    if (arguments.has("--reset")) {
        return reset_tables(host, *disk, folder);
    }
    if (arguments.has("--export")) {
        return export_tables(host, *disk, folder, arguments.value("--export"));
    }
    UpdateOptions options{.data_folder = folder,
                          .from = arguments.value("--from"),
                          .check = arguments.has("--check"),
                          .fetch = fetch_options_of(invocation),
                          .index_url = std::string(trim(arguments.value("--index-url"))),
                          .reads_gpu_code = arguments.has("--gpu-code")};
    for (const std::string& name : arguments.values("--framework")) {
        const FrameworkSpec spec = FrameworkSpec::parse(name, catalog_of(Tables()).frameworks);
        if (!spec.constraint.empty()) {
            throw InputError("--framework takes a name alone here");
        }
        options.frameworks.push_back(spec.framework.name());
    }
    return update_tables(host, *disk, options);
}

Exit run_update(const Invocation& invocation) {
    require_one_purpose(invocation.arguments);
    const UpdateOutcome outcome = act(invocation);
    const bool failed = outcome.status == UpdateOutcome::Status::Failed;
    if (invocation.format == Format::Json) {
        invocation.emit(update_json(outcome));
    } else if (!failed) {
        invocation.emit(update_text(outcome, invocation.style));
    }
    if (failed) {
        tell_user(outcome.failure);
        tell_user("the tables were not changed");
        return Exit::Failed;
    }
    return outcome.unchecked.empty() ? Exit::Ok : Exit::Undecided;
}

} // namespace

Subcommand update_command() {
    return {
        .name = "update",
        .summary = "learn of new toolkits, cuDNN releases, drivers and frameworks",
        .options = {{.name = "--from", .value = "URL|FILE", .help = "take a bundle of tables instead"},
                    {.name = "--mirror", .value = "URL", .help = "use this instead of the makers' hosts"},
                    {.name = "--index-url", .value = "URL", .help = "a package index other than the one that pip uses"},
                    {.name = "--framework", .value = "NAME", .help = "learn of this framework alone", .repeats = true},
                    {.name = "--gpu-code",
                     .help = "also download new builds' libraries, to read which GPUs they have code for"},
                    {.name = "--check", .help = "report what is new, and change nothing"},
                    {.name = "--reset", .help = "go back to the embedded tables"},
                    {.name = "--export", .value = "FILE", .help = "write the tables in use as a bundle"}},
        .examples = "cudacheck update\ncudacheck update --export tables.json\ncudacheck update --from tables.json",
        .run = run_update,
        .needs_tables = false};
}

} // namespace cudacheck::cli
