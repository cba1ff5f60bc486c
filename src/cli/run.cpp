#include "cudacheck/cli/run.hpp"

#include "cli/help.hpp"
#include "cli/parser.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/program_version.hpp"
#include "cudacheck/detector/detect.hpp"
#include "cudacheck/host/bounded_host.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/model/finding_id.hpp"
#include "cudacheck/update/table_source.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace cudacheck::cli {
namespace {

Style style_of(const Host& host, Stream stream) {
    constexpr int narrowest = 40;
    constexpr int widest = 120;
    const TerminalInfo terminal = terminal_info(stream);
    const auto asked = parse_integer(host.variable("COLUMNS").value_or("")).value_or(0);
    const std::int64_t width = asked > 0 ? asked : terminal.width > 0 ? terminal.width : widest;
    return {.colour = terminal.colour && host.variable("NO_COLOR").value_or("").empty(),
            .unicode = terminal.unicode,
            .width = static_cast<int>(std::clamp<std::int64_t>(width, narrowest, widest))};
}

Format format_of(const Subcommand& command, const Arguments& arguments) {
    if (!arguments.has("--format")) {
        return arguments.has("--json") ? Format::Json : Format::Text;
    }
    const std::vector<Option> options = all_options(command);
    const auto& valid = find_named(options, "--format")->suggestions;
    const std::string name = lowercase(trim(arguments.value("--format")));
    if (!has(valid, name)) {
        reject_name(command.name + " format", name, valid);
    }
    if (arguments.has("--json") && name != "json") {
        throw InputError("--json and --format " + name + " ask for different formats");
    }
    return require_name<Format>("format", name);
}

std::optional<double> timeout_of(const Arguments& arguments) {
    constexpr double a_day = 86400;
    if (!arguments.has("--timeout")) {
        return std::nullopt;
    }
    const std::string text(trim(arguments.value("--timeout")));
    char* end = nullptr;
    const double seconds = std::strtod(text.c_str(), &end);
    if (*end == '\0' && seconds > 0 && seconds <= a_day) {
        return seconds;
    }
    throw InputError(fmt::format("--timeout takes seconds, above 0 and up to {}, not '{}'", a_day, text));
}

Exit print(std::string_view text) {
    if (const auto written = write_stream(Stream::Output, text); !written) {
        throw InputError("cannot write " + written.error().message);
    }
    return Exit::Ok;
}

/// Takes the command's name out of `words`. The shared options may come before it.
const Subcommand* take_command(const std::vector<Subcommand>& commands, std::vector<std::string>& words) {
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (const auto* command = find_first(commands, [&](const Subcommand& c) { return iequals(c.name, *word); })) {
            words.erase(word);
            return command;
        }
        if (!words.front().starts_with('-')) {
            std::vector<std::string> names;
            for (const Subcommand& command : commands) {
                names.push_back(command.name);
            }
            reject_name("command", words.front(), names);
        }
    }
    return nullptr;
}

/// The objects that an abandoned probe or file call may still use. They must live until the program ends.
struct LongLived {
    std::optional<BoundedHost> host;
    Tables tables;
};

/// These commands handle signals themselves, and must not time out halfway on a slow disk.
bool changes_machine(const Subcommand& command) { return has(spelled("install", "download", "update"), command.name); }

/// These go through so many files that a deadline for each would cost more than the work.
bool walks_folders(const Subcommand& command) { return has(spelled("inspect", "fleet"), command.name); }

/// Reading or writing a named file has no deadline, since it may be a pipe. So its file system must answer first.
void refuse_dead_files(const Host& host, const Arguments& arguments) {
    std::vector<std::string_view> options{"--output"};
    options.insert(options.end(), file_options.begin(), file_options.end());
    for (const std::string_view option : options) {
        for (const std::string& path : arguments.values(option)) {
            // These name standard input and a finding's page, whatever the working folder holds.
            const auto info = path == "-" || from_name<FindingId>(path) ? FileInfo{} : host.stat(path);
            if (!info && has(host.unanswered(), path)) {
                throw InputError("cannot use " + info.error().message);
            }
        }
    }
}

/// False, after saying so, when a file system did not answer.
bool all_files_answered(const Host& host) {
    const std::vector<std::string> paths = host.unanswered();
    if (!paths.empty()) {
        tell_user(fmt::format("went on without {}, whose file system did not answer in time", paths.front()));
    }
    return paths.empty();
}

Exit print_version(const Host& host, LongLived& long_lived) {
    constexpr double wait_seconds = 2;
    continue_behind_front_process();
    const Host& bounded = long_lived.host.emplace(host, wait_seconds);
    long_lived.tables = load_tables(bounded, "");
    all_files_answered(bounded);
    return print(fmt::format("cudacheck {} (tables of {})\n", program_version(), long_lived.tables.updated().str()));
}

Exit run_command(const Host& host, const Subcommand& command, const Arguments& arguments, Style style,
                 LongLived& long_lived) {
    const Format format = format_of(command, arguments);
    const std::optional<double> timeout = timeout_of(arguments);
    const Host& bounded = long_lived.host.emplace(host, timeout.value_or(DetectOptions().timeout_seconds));
    const bool only_reports = !changes_machine(command);
    if (only_reports) {
        continue_behind_front_process();
        refuse_dead_files(bounded, arguments);
    }
    if (command.needs_tables) {
        long_lived.tables = load_tables(bounded, arguments.value("--data-dir"));
    }
    style.verbose = arguments.has("--verbose");
    const Context context{only_reports && !walks_folders(command) ? bounded : host, long_lived.tables};
    Invocation invocation{arguments, context, format, style, style, timeout};
    invocation.style.colour = style.colour && !invocation.writes_file();
    invocation.check_output();
    const Exit status = command.run(invocation);
    // A snapshot gives no verdict. It records the paths that did not answer, for the command that reads it.
    const bool is_unearned = !all_files_answered(bounded) && only_reports && command.name != "snapshot";
    return status == Exit::Ok && is_unearned ? Exit::Undecided : status;
}

Exit dispatch(const Host& host, std::vector<std::string> words, LongLived& long_lived) {
    if (!words.empty() && (words.front() == "help" || words.front() == "version")) {
        words.front().insert(0, "--");
    }
    const std::vector<Subcommand> commands = subcommands();
    const Subcommand* command = take_command(commands, words);
    const Style style = style_of(host, Stream::Output);
    if (has(words, "--help") || has(words, "-h")) {
        return print(command != nullptr ? command_help(*command, style) : program_help(commands, style));
    }
    if (command == nullptr && (has(words, "--version") || has(words, "-V"))) {
        return print_version(host, long_lived);
    }
    if (command == nullptr) {
        static_cast<void>(write_stream(Stream::Errors, program_help(commands, style_of(host, Stream::Errors)) + "\n"));
        throw InputError("no command given");
    }
    return run_command(host, *command, parse_arguments(*command, words), style, long_lived);
}

} // namespace

void run(const Host& host, const std::vector<std::string>& arguments) {
    LongLived long_lived;
    Exit status = Exit::BadCall;
    try {
        status = dispatch(host, arguments, long_lived);
    } catch (const InputError& error) {
        tell_user(error.what());
    } catch (const std::exception& error) {
        tell_user(std::string("internal error: ") + error.what());
        status = Exit::Undecided;
    }
    end_program(static_cast<int>(status));
}

} // namespace cudacheck::cli
