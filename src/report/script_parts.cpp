#include "report/script_parts.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/program_version.hpp"

#include <fmt/core.h>

namespace cudacheck::script {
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

std::string preamble(const Plan& plan) {
    const std::string& name = plan.machine.system.name;
    std::string text =
        comment(fmt::format("A plan for {}, by cudacheck {}.", name.empty() ? "one machine" : name, program_version()));
    for (const auto* sentences : {&plan.assumptions, &plan.solution.reasons}) {
        for (const std::string& sentence : *sentences) {
            text += comment("- " + sentence);
        }
    }
    return text;
}

std::vector<std::size_t> steps_needing_repository(const Plan& plan) {
    std::vector<std::size_t> numbers;
    for (std::size_t index = 0; index < plan.steps.size(); ++index) {
        if (plan.steps[index].needs_repository) {
            numbers.push_back(index + 1);
        }
    }
    return numbers;
}

std::string repository_comment(const Plan& plan) {
    std::vector<std::string> numbers;
    for (const std::size_t number : steps_needing_repository(plan)) {
        numbers.push_back(std::to_string(number));
    }
    if (numbers.empty()) {
        return "";
    }
    return comment(fmt::format("A package repository is needed for step{} {}.", numbers.size() > 1 ? "s" : "",
                               join_prose(numbers)));
}

std::string fingerprint(const Plan& plan) {
    // FNV-1a
    std::uint64_t hash = 0xcbf29ce484222325U;
    for (const Step& step : plan.steps) {
        for (const char c : step.title + "\n" + join(step.commands, "\n")) {
            hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
        }
    }
    return fmt::format("{:016x}", hash);
}

std::vector<Download> sized_downloads(const Plan& plan) {
    std::vector<Download> downloads;
    for (const Step& step : plan.steps) {
        append(downloads, step.downloads);
    }
    std::erase_if(downloads, [](const Download& download) { return download.size.value_or(0) < (1 << 20); });
    return downloads;
}

std::string safeguard_program(const Plan& plan) {
    const Step* step = find_first(plan.steps, [](const Step& one) { return !one.safeguard.program.empty(); });
    return step != nullptr ? step->safeguard.program : "";
}

bool is_closing_check(const Plan& plan, const Step& step) {
    return &step == &plan.steps.back() && !step.commands.empty() && contains(step.commands.front(), "cudacheck");
}

} // namespace cudacheck::script
