#include "cudacheck/app/journal.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/login.hpp"
#include "cudacheck/core/path.hpp"

#include <fmt/core.h>

#include <array>

namespace cudacheck {
namespace {

constexpr int journal_format = 2;

using shell::ScriptStep;

constexpr std::array<std::pair<const char*, bool ScriptStep::*>, 6> step_marks{
    {{"root", &ScriptStep::root},
     {"reboot", &ScriptStep::reboot},
     {"manual", &ScriptStep::manual},
     {"prepares", &ScriptStep::prepares},
     {"uses_dpkg", &ScriptStep::uses_dpkg},
     {"needs_repository", &ScriptStep::needs_repository}}};

constexpr std::array<std::pair<const char*, Consent>, 4> consent_marks{{{"licence", Consent::Licence},
                                                                        {"removes", Consent::Removal},
                                                                        {"stops_desktop", Consent::StopDesktop},
                                                                        {"stops_containers", Consent::StopContainers}}};

constexpr std::array<std::pair<const char*, shell::Lines ScriptStep::*>, 9> step_lists{
    {{"typed", &ScriptStep::typed},
     {"before_fetch", &ScriptStep::before_fetch},
     {"commands", &ScriptStep::commands},
     {"addresses", &ScriptStep::addresses},
     {"edits", &ScriptStep::edits},
     {"undo", &ScriptStep::undo},
     {"added_packages", &ScriptStep::added_packages},
     {"replaced_packages", &ScriptStep::replaced_packages},
     {"was_there", &ScriptStep::was_there}}};

Json step_json(const ScriptStep& step) {
    JsonArray downloads;
    for (const Download& one : step.downloads) {
        downloads.emplace_back(JsonObject{
            {"url", one.url}, {"file", one.file}, {"sha256", one.sha256}, {"md5", one.md5}, {"size", one.size}});
    }
    const shell::Safeguard& guard = step.safeguard;
    Json object = JsonObject{{"title", step.title},
                             {"note", step.note},
                             {"downloads", downloads},
                             {"safeguard", JsonObject{{"before", guard.before},
                                                      {"after", guard.after},
                                                      {"put_back", guard.put_back},
                                                      {"program", guard.program},
                                                      {"python", guard.python}}}};
    if (step.id) {
        object["kind"] = step.id->kind;
        object["subject"] = step.id->subject;
    }
    for (const auto& [name, list] : step_lists) {
        object[name] = step.*list;
    }
    for (const auto& [name, mark] : step_marks) {
        object[name] = step.*mark;
    }
    for (const auto& [name, consent] : consent_marks) {
        object[name] = has(step.consents, consent);
    }
    return object;
}

Download read_download(const JsonField& field) {
    return {field["url"].string(), field["file"].string(), field["sha256"].text(), field["md5"].text(),
            field["size"].optional(&JsonField::integer)};
}

ScriptStep read_step(const JsonField& field) {
    const JsonField guard = field["safeguard"];
    ScriptStep step{.title = field["title"].string(),
                    .note = field["note"].text(),
                    .downloads = field["downloads"].list(read_download),
                    .safeguard = {guard["before"].strings(), guard["after"].strings(), guard["put_back"].strings(),
                                  guard["program"].text(), guard["python"].text()}};
    if (const auto kind = from_name<StepKind>(field["kind"].text())) {
        step.id = {*kind, field["subject"].text()};
    }
    for (const auto& [name, list] : step_lists) {
        step.*list = field[name].strings();
    }
    for (const auto& [name, mark] : step_marks) {
        step.*mark = field[name].flag();
    }
    for (const auto& [name, consent] : consent_marks) {
        if (field[name].flag()) {
            step.consents.push_back(consent);
        }
    }
    return step;
}

Backup read_backup(const JsonField& field) {
    return {{field["file"].string(), field["copy"].text(), field["after"].text(), field["added_line"].text(),
             field["root"].flag()},
            static_cast<std::size_t>(field["step"].optional(&JsonField::integer).value_or(0))};
}

std::size_t read_number(const JsonField& field, std::size_t least, std::size_t most) {
    const auto number = static_cast<std::size_t>(field.integer());
    if (number < least || number > most) {
        field.fail("it names no step");
    }
    return number;
}

/// A step of format 1 is shell text with a few flags, and may hold passwords.
void migrate_from_format_1(Journal& journal) {
    const auto holds_any = [](const std::string& command, const auto& parts) {
        return any_of(parts, [&](std::string_view part) { return contains(command, part); });
    };
    journal.lacks_safeguards = true;
    journal.request = without_logins(journal.request);
    for (ScriptStep& step : journal.steps) {
        for (std::string& command : step.commands) {
            for (const std::string_view word : words(command)) {
                if (const auto login = Login::of(word.substr(std::min(word.find("http"), word.size())))) {
                    step.addresses.push_back(login->address);
                }
            }
            command = without_logins(command);
            if (contains(command, "systemctl restart docker")) {
                add_once(step.consents, Consent::StopContainers);
            }
            if (&step == &journal.steps.back() && contains(command, " verify ")) {
                step.id = {StepKind::Verify};
            }
        }
        step.typed = step.commands;
        for (Download& download : step.downloads) {
            download.url = without_logins(download.url);
        }
        // These delete without knowing what was there before.
        std::erase_if(step.undo, [&](const std::string& command) {
            return holds_any(command, spelled("rm -", "Remove-Item", "purge", " remove "));
        });
    }
}

Journal read_journal(const JsonField& root) {
    Journal journal{.request = root["request"].string(),
                    .machine = root["machine"].string(),
                    .folder = root["folder"].string(),
                    .steps = root["steps"].list(read_step),
                    .awaits_reboot = root["awaits_reboot"].flag(),
                    .boot = root["boot"].text(),
                    .backups = root["backups"].list(read_backup)};
    const auto started = Date::parse(root["started"].string());
    if (root["format"].integer() < 1 || !started || !is_absolute_path(journal.folder) ||
        (journal.steps.empty() && root["attempts"].items().empty())) {
        root.fail("its format, date, folder or steps are missing");
    }
    journal.started = *started;
    journal.is_undone = root["undone"].flag();
    journal.attempts = root["attempts"].list([&](const JsonField& item) {
        return JournalAttempt{{item["id"].named<FindingId>(), item["area"].named<Area>(), item["framework"].text(),
                               item["subject"].text()},
                              item["summary"].text(),
                              read_number(item["first_step"], 0, journal.steps.size()),
                              item["whole"].flag()};
    });
    journal.finished = read_number(root["finished"], 0, journal.steps.size() - (journal.is_fix() ? 0 : 1));
    journal.begun = read_number(root["begun"], journal.finished, std::min(journal.finished + 1, journal.steps.size()));
    journal.set_variables =
        root["set_variables"].list([&](const JsonField& item) { return read_number(item, 1, journal.finished); });
    if (root["format"].integer() == 1) {
        migrate_from_format_1(journal);
    }
    return journal;
}

} // namespace

bool Journal::has_begun_to_change() const {
    for (std::size_t index = first_current_step(); index < begun; ++index) {
        if (!steps[index].prepares && !steps[index].commands.empty()) {
            return true;
        }
    }
    return false;
}

std::string Journal::text() const {
    JsonArray attempt_list;
    for (const JournalAttempt& attempt : attempts) {
        attempt_list.emplace_back(JsonObject{{"id", attempt.fault.id},
                                             {"area", attempt.fault.area},
                                             {"framework", attempt.fault.framework},
                                             {"subject", attempt.fault.subject},
                                             {"summary", attempt.summary},
                                             {"first_step", attempt.first_step},
                                             {"whole", attempt.is_whole}});
    }
    JsonArray step_list;
    for (const ScriptStep& step : steps) {
        step_list.push_back(step_json(step));
    }
    JsonArray backup_list;
    for (const Backup& backup : backups) {
        backup_list.emplace_back(JsonObject{{"file", backup.edit.file},
                                            {"copy", backup.edit.before},
                                            {"root", backup.edit.as_root},
                                            {"after", backup.edit.after},
                                            {"added_line", backup.edit.added_line},
                                            {"step", backup.step}});
    }
    const Json document = JsonObject{{"format", journal_format},
                                     {"request", request},
                                     {"machine", machine},
                                     {"started", started.str()},
                                     {"folder", folder},
                                     {"begun", begun},
                                     {"finished", finished},
                                     {"set_variables", JsonArray(set_variables.begin(), set_variables.end())},
                                     {"awaits_reboot", awaits_reboot},
                                     {"boot", boot},
                                     {"backups", backup_list},
                                     {"attempts", attempt_list},
                                     {"undone", is_undone},
                                     {"steps", step_list}};
    return dump(document, 2) + "\n";
}

Result<Journal> Journal::parse(std::string_view text) {
    const Result<Json> document = parse_json(text);
    if (!document) {
        return document.error();
    }
    const Json* format = member_of(*document, "format");
    const std::int64_t* number = format != nullptr ? format->get_ptr<const std::int64_t*>() : nullptr;
    if (number != nullptr && *number > journal_format) {
        throw InputError(
            fmt::format("a newer cudacheck left an install or a fix unfinished (journal format {}); finish it "
                        "with that one, or give it up with --restart",
                        *number));
    }
    try {
        return read_journal(JsonField(*document));
    } catch (const InputError& error) {
        return Error{error.what()};
    }
}

} // namespace cudacheck
