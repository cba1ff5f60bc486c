#include "cudacheck/report/toolkit.hpp"

#include "cli/consent.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "cudacheck/host/terminal.hpp"

#include <fmt/core.h>

namespace cudacheck::cli {
namespace {

enum class ToolkitAction { List, Use, Env, Remove };
constexpr auto spellings(ToolkitAction /*tag*/) { return spelled("list", "use", "env", "remove"); }

ToolkitInput input_of(const Invocation& invocation, ToolkitAction action) {
    const Arguments& arguments = invocation.arguments;
    if (arguments.has("version") == (action == ToolkitAction::List)) {
        throw InputError(
            action == ToolkitAction::List
                ? "toolkit list takes no version"
                : fmt::format("toolkit {} needs a version, such as 12.4, or a folder; see cudacheck toolkit list",
                              name_of(action)));
    }
    ToolkitInput input{.name = arguments.value("version"), .detect = detect_options_of(invocation)};
    if (arguments.has("--shell")) {
        const std::string name = arguments.value("--shell");
        const auto known = shell::shell_named(name);
        input.shell = known ? *known : require_name<shell::UserShell>("shell", name);
    }
    return input;
}

Exit run_list(const Invocation& invocation, const ToolkitInput& input) {
    const ToolkitList list = list_toolkits(invocation.context, input.detect);
    invocation.emit(invocation.format == Format::Json ? toolkit_list_json(list)
                                                      : toolkit_list_text(list, invocation.style));
    return list.machine.toolkits.complete ? Exit::Ok : Exit::Undecided;
}

/// Standard output holds only what the shell is to evaluate.
Exit run_env(const Invocation& invocation, const ToolkitInput& input) {
    const ToolkitChange change = toolkit_environment(invocation.context, input);
    if (invocation.format == Format::Json) {
        invocation.emit(toolkit_change_json(change, name_of(ToolkitAction::Env)));
        return exit_for(change.status);
    }
    invocation.emit(change.script);
    for (const std::string& note : change.notes) {
        tell_user(note);
    }
    if (!change.message.empty()) {
        tell_user(change.message);
    } else if (!invocation.writes_file() && terminal_info(Stream::Output).is_terminal) {
        tell_user("these lines were only shown. To switch: " +
                  shell::eval_command({"cudacheck", "toolkit", "env", input.name}, change.shell));
    }
    return exit_for(change.status);
}

Exit run_change(const Invocation& invocation, const ToolkitInput& input, ToolkitAction action) {
    const Context& context = invocation.context;
    const bool removes = action == ToolkitAction::Remove;
    const bool is_dry = invocation.arguments.has("--dry-run");
    const bool yes = invocation.arguments.has("--yes");
    const auto disk = make_native_writable_host();
    ToolkitChange change = removes ? prepare_removal(context, input) : prepare_use(context, input);
    const bool runs_steps = removes && !is_dry && change.status == InstallEnd::Ok;
    if (runs_steps) {
        if (!yes && !can_ask()) {
            refuse_without_terminal();
        }
        const auto lock = lock_installs(context.host, *disk);
        const InstallConsole console = console_of(invocation);
        console.print(toolkit_change_text(change, console_style(invocation)));
        if (yes || confirm("Remove it? This cannot be undone.")) {
            remove_toolkit(context, *disk, change, console);
        } else {
            change.status = InstallEnd::Refused;
            change.message = "Nothing was changed.";
        }
    } else if (change.status == InstallEnd::Ok && is_dry) {
        change.status = InstallEnd::DryRun;
        change.message = "This was a dry run: nothing was changed.";
    } else if (change.status == InstallEnd::Ok) {
        const auto lock = lock_installs(context.host, *disk);
        use_toolkit(context.host, *disk, change);
    }
    const std::string text = (runs_steps ? "" : toolkit_change_text(change, invocation.style)) +
                             toolkit_outcome_text(change, invocation.style);
    const bool starts_blank = !runs_steps && text.starts_with('\n');
    invocation.emit(invocation.format == Format::Json ? toolkit_change_json(change, name_of(action))
                                                      : text.substr(starts_blank ? 1 : 0));
    return exit_for(change.status);
}

Exit run_toolkit(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const ToolkitAction action = arguments.has("action")
                                     ? require_name<ToolkitAction>("toolkit action", arguments.value("action"))
                                     : ToolkitAction::List;
    const ToolkitInput input = input_of(invocation, action);
    if (action == ToolkitAction::List) {
        return run_list(invocation, input);
    }
    return action == ToolkitAction::Env ? run_env(invocation, input) : run_change(invocation, input, action);
}

} // namespace

Subcommand toolkit_command() {
    return {
        .name = "toolkit",
        .summary = "list the installed toolkits, switch between them, or remove one",
        .options = {{.name = "action",
                     .value = "ACTION",
                     .help =
                         "list (the default); use, for new terminals; env, for lines that switch this one; or remove",
                     .suggestions = names_of<ToolkitAction>()},
                    {.name = "version", .value = "VERSION|DIR", .help = "the toolkit: 12, 12.4, or its folder"},
                    {.name = "--shell",
                     .value = "SHELL",
                     .help = "for use and env, if not your own: " + join_prose(names_of<shell::UserShell>(), "or"),
                     .suggestions = names_of<shell::UserShell>()},
                    {.name = "--dry-run", .help = "show what use or remove would do and change nothing"},
                    {.name = "--yes", .help = "agree to the removal", .alias = "-y"}},
        .examples = "cudacheck toolkit list\ncudacheck toolkit use 12.4\neval \"$(cudacheck toolkit env 13)\"\n"
                    "cudacheck toolkit remove 11.8 --dry-run",
        .run = run_toolkit};
}

} // namespace cudacheck::cli
