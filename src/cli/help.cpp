#include "cli/help.hpp"

#include "cli/parser.hpp"
#include "cudacheck/report/page.hpp"

namespace cudacheck::cli {

std::string synopsis_of(const Option& option) {
    const std::string more = option.repeats ? "..." : "";
    if (is_positional(option)) {
        return option.value + more;
    }
    return (option.alias.empty() ? "" : option.alias + ", ") + option.name +
           (option.value.empty() ? "" : " " + option.value + more);
}

std::string usage_of(const Subcommand& command) {
    std::string usage = "cudacheck " + command.name + " [OPTIONS]";
    for (const Option& option : command.options) {
        if (is_positional(option)) {
            usage += option.required ? " " + synopsis_of(option) : " [" + synopsis_of(option) + "]";
        }
    }
    return usage;
}

std::string program_help(const std::vector<Subcommand>& commands, const Style& style) {
    constexpr int column = 14;
    Page page(style);
    page.paragraph("cudacheck checks a CUDA environment and helps to install one.").end_line();
    page.put("Usage: ", Colour::Bold).put("cudacheck COMMAND [OPTIONS]").end_line().end_line();
    for (const Subcommand& command : commands) {
        page.pad_to(2).put(command.name, Colour::Bold).pad_to(column).wrap(command.summary, column);
    }
    page.end_line().paragraph("Start with: cudacheck doctor");
    page.paragraph("cudacheck COMMAND --help lists a command's options, and cudacheck --version gives the release.");
    page.paragraph("Exit status: 0 fine, 1 an error was found, 2 a wrong call, 3 undecided.");
    return page.str();
}

std::string command_help(const Subcommand& command, const Style& style) {
    constexpr int column = 28;
    Page page(style);
    page.put("Usage: ", Colour::Bold).put(usage_of(command));
    page.end_line().paragraph(command.summary, 2).end_line();
    for (const Option& option : all_options(command)) {
        page.pad_to(2).put(synopsis_of(option), Colour::Bold).put(" ").pad_to(column).wrap(option.help, column);
    }
    if (!command.examples.empty()) {
        page.end_line().paragraph("Examples:", 0, Colour::Bold);
    }
    for (const std::string_view example : lines(command.examples)) {
        page.command(trim(example), 2);
    }
    return page.str();
}

} // namespace cudacheck::cli
