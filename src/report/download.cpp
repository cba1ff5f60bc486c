#include "cudacheck/report/download.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/report/page.hpp"
#include "cudacheck/report/plan.hpp"
#include "report/json_values.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using namespace json_values;

/// Their numbers, counted from 1.
std::vector<std::size_t> steps_needing_repository(const Plan& plan) {
    std::vector<std::size_t> numbers;
    for (std::size_t index = 0; index < plan.steps.size(); ++index) {
        if (plan.steps[index].needs_repository()) {
            numbers.push_back(index + 1);
        }
    }
    return numbers;
}

void write_what_is_missing(Page& page, const Plan& plan) {
    const std::vector<std::size_t> numbers = steps_needing_repository(plan);
    if (numbers.empty()) {
        page.paragraph("No step needs the network.", 0, Colour::Green);
        return;
    }
    page.paragraph("These steps still need a package repository:", 0, Colour::Yellow);
    for (const std::size_t number : numbers) {
        page.put(fmt::format("  {}. ", number)).wrap(plan.steps[number - 1].title, 5);
    }
    const Selection& selection = *plan.solution.selection;
    const bool is_online = selection.method == Method::Apt || selection.method == Method::Dnf ||
                           selection.method == Method::Zypper || selection.method == Method::Conda;
    if (is_online && selection.adds_toolkit()) {
        page.paragraph("With --method archive, the folder would hold the toolkit too.");
    }
}

} // namespace

std::string download_text(const Plan& plan, const DownloadedPlan& download, const Style& style) {
    Page page(style);
    page.put("Downloaded ", Colour::Bold)
        .wrap(fmt::format("{} and {} into {}", counted(download.files.size(), "file"),
                          counted(download.wheels.size(), "wheel"), download.folder),
              2);
    write_selection(page, *plan.solution.selection);
    for (const std::string& sentence : plan.assumptions) {
        page.put("  - ").wrap(sentence, 4, Colour::Dim);
    }
    page.end_line();
    if (plan.steps.empty()) {
        page.paragraph("Nothing to do: all of it is in place. --os describes another machine.", 0, Colour::Green);
        return page.str();
    }
    for (const Download& file : download.files) {
        if (!file.has_checksum()) {
            page.paragraph(fmt::format("No checksum is known for {}.", file.file), 0, Colour::Yellow);
        }
    }
    write_what_is_missing(page, plan);
    page.end_line().paragraph("To install, run this in the folder, or in a copy of it:");
    const bool windows = plan.machine.system.is_windows();
    page.command((windows ? "powershell -NoProfile -ExecutionPolicy Bypass -File " : "sh ") + download.script, 2);
    return page.str();
}

std::string download_json(const Plan& plan, const DownloadedPlan& download) {
    const auto file_json = [](const Download& file) {
        return JsonObject{{"name", file.file},
                          {"url", file.url},
                          {"size", file.size},
                          {"sha256", text_or_null(file.sha256)},
                          {"md5", text_or_null(file.md5)}};
    };
    const bool is_complete = download.failure.empty();
    Json report = plan_object(plan);
    report["status"] = is_complete ? "ok" : "failed";
    report["download"] =
        JsonObject{{"dir", download.folder},
                   {"script", is_complete ? Json(download.script) : Json()},
                   {"files", each(download.files, file_json)},
                   {"wheels", download.wheels},
                   {"steps_needing_repository", each(steps_needing_repository(plan), [](std::size_t n) { return n; })},
                   {"error", text_or_null(download.failure)}};
    return json_text(report);
}

} // namespace cudacheck
