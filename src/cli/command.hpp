#pragma once

#include "cudacheck/app/context.hpp"
#include "cudacheck/core/names.hpp"
#include "cudacheck/report/format.hpp"
#include "cudacheck/report/style.hpp"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Commands are described as data, so that one file knows CLI11, and help, the manual page and completions
// come from the same definitions.
namespace cudacheck::cli {

enum class Exit { Ok = 0, Failed = 1, BadCall = 2, Undecided = 3 };

struct Option {
    /// With its dashes ("--framework"), or without for a positional argument.
    std::string name;
    /// The value's name in help. Empty for a flag.
    std::string value;
    std::string help;
    bool repeats = false;
    bool required = false;
    /// "-o"
    std::string alias;
    /// Values to offer for completion. The command itself validates.
    std::vector<std::string> suggestions;
};

/// The parsed command line, by `Option::name`.
struct Arguments {
    std::map<std::string, std::vector<std::string>, std::less<>> given;

    bool has(std::string_view name) const;
    /// Empty when not given.
    std::string value(std::string_view name) const;
    std::vector<std::string> values(std::string_view name) const;
};

/// The options besides `--output` whose values name files, or folders of them.
inline constexpr auto file_options =
    spelled("--from", "--config", "--data-dir", "--export", "--keep", "subject", "path", "snapshots");

/// One run of a command, with the options that all commands share already read.
struct Invocation {
    const Arguments& arguments;
    Context context;
    Format format = Format::Text;
    /// For where the report goes: plain when that is a file.
    Style style;
    /// For standard output.
    Style terminal_style;
    /// `--timeout`, if it was given.
    std::optional<double> timeout_seconds;

    bool writes_file() const { return arguments.has("--output") && arguments.value("--output") != "-"; }
    /// Throws an `InputError` if the `-o` file is something that the command reads.
    void check_output() const;
    /// To the `-o` file, whole or not at all, or else to standard output. Throws an `InputError` on failure.
    void emit(std::string_view report) const;
};

struct Subcommand {
    std::string name;
    std::string summary;
    std::vector<Option> options;
    /// Beyond text and JSON.
    std::vector<Format> formats;
    /// Shown under the options in help.
    std::string examples;
    Exit (*run)(const Invocation&) = nullptr;
    /// False for a command that must work whatever the data folder holds. It is given the embedded tables.
    bool needs_tables = true;
};

/// A line on standard error, under the program's name.
void tell_user(std::string_view message);

/// Every command, in the order of help.
std::vector<Subcommand> subcommands();

} // namespace cudacheck::cli
