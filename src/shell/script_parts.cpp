#include "shell/script_parts.hpp"

#include "cudacheck/core/checksum.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/program_version.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {

std::string comment(std::string_view text) {
    constexpr std::size_t width = 110;
    const std::string safe = printable(text);
    std::string done;
    std::string line = "#";
    for (const std::string_view word : words(safe)) {
        if (line.size() > 1 && line.size() + word.size() >= width) {
            done += line + "\n";
            line = "#  ";
        }
        line += " " + std::string(word);
    }
    return done + line + "\n";
}

std::string preamble(const Script& script) {
    const std::string& name = script.system.name;
    std::string text =
        comment(fmt::format("A plan for {}, by cudacheck {}.", name.empty() ? "one machine" : name, program_version()));
    for (const std::string& sentence : script.comments) {
        text += comment("- " + sentence);
    }
    return text;
}

std::string repository_comment(const Script& script) {
    std::vector<std::string> numbers;
    for (std::size_t index = 0; index < script.steps.size(); ++index) {
        if (script.steps[index].needs_repository) {
            numbers.push_back(std::to_string(index + 1));
        }
    }
    if (numbers.empty()) {
        return "";
    }
    return comment(fmt::format("A package repository is needed for step{} {}.", numbers.size() > 1 ? "s" : "",
                               join_prose(numbers)));
}

std::string fingerprint(const Script& script) {
    constexpr std::size_t digits = 16;
    Checksum checksum(Checksum::Kind::Sha256);
    for (const ScriptStep& step : script.steps) {
        checksum.add(step.id ? fmt::format("{} {}\n", name_of(step.id->kind), step.id->subject) : "\n");
        checksum.add(join(step.all_commands(), "\n"));
    }
    return checksum.hex().substr(0, digits);
}

std::vector<Download> sized_downloads(const Script& script) {
    std::vector<Download> downloads;
    for (const ScriptStep& step : script.steps) {
        append(downloads, step.downloads);
    }
    std::erase_if(downloads, [](const Download& download) { return download.size.value_or(0) < (1 << 20); });
    return downloads;
}

bool is_verification(const ScriptStep& step) { return step.id && step.id->kind == StepKind::Verify && !step.manual; }

std::string safeguard_program(const Script& script) {
    const ScriptStep* step =
        find_first(script.steps, [](const ScriptStep& one) { return !one.safeguard.program.empty(); });
    return step != nullptr ? step->safeguard.program : "";
}

Script script_of(const Plan& plan) {
    Script script{.system = plan.machine.system,
                  .comments = plan.assumptions,
                  .is_possible = plan.solution.selection.has_value(),
                  .steps = script_steps(plan.steps, plan.machine.system),
                  .rooms = room_to_install(plan)};
    append(script.comments, plan.solution.reasons);
    return script;
}

std::string dockerfile_script(const Plan& plan, const Tables& tables) {
    const auto& selection = plan.solution.selection;
    return preamble(script_of(plan)) + (selection
                                            ? dockerfile(image_recipe(*selection, {plan.machine, plan.options, tables}))
                                            : comment("No image is possible."));
}

} // namespace cudacheck::shell
