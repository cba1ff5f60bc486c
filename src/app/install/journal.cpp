#include "cudacheck/app/journal.hpp"

#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

#include <fmt/core.h>

#include <array>

namespace cudacheck {
namespace {

constexpr int journal_format = 2;

constexpr std::array<std::pair<const char*, bool Step::*>, 9> step_marks{
    {{"root", &Step::root},
     {"reboot", &Step::reboot},
     {"manual", &Step::manual},
     {"licence", &Step::licence},
     {"removes", &Step::removes},
     {"stops_desktop", &Step::stops_desktop},
     {"stops_containers", &Step::stops_containers},
     {"prepares", &Step::prepares},
     {"needs_repository", &Step::needs_repository}}};

Json step_json(const Step& step) {
    JsonArray downloads;
    for (const Download& one : step.downloads) {
        downloads.emplace_back(JsonObject{
            {"url", one.url}, {"file", one.file}, {"sha256", one.sha256}, {"md5", one.md5}, {"size", one.size}});
    }
    JsonObject object{{"title", step.title},    {"commands", step.commands}, {"note", step.note},
                      {"downloads", downloads}, {"edits", step.edits},       {"undo", step.undo}};
    const Safeguard& guard = step.safeguard;
    object["addresses"] = step.addresses;
    object["was_there"] = step.was_there;
    object["safeguard"] = JsonObject{
        {"before", guard.before}, {"after", guard.after}, {"put_back", guard.put_back}, {"program", guard.program}};
    for (const auto& [name, mark] : step_marks) {
        object.emplace_back(name, step.*mark);
    }
    return object;
}

Download read_download(const JsonField& field) {
    return {field["url"].string(), field["file"].string(), field["sha256"].text(), field["md5"].text(),
            field["size"].optional(&JsonField::integer)};
}

Step read_step(const JsonField& field) {
    const JsonField guard = field["safeguard"];
    Step step{.title = field["title"].string(),
              .commands = field["commands"].strings(),
              .note = field["note"].text(),
              .downloads = field["downloads"].list(read_download),
              .addresses = field["addresses"].strings(),
              .edits = field["edits"].strings(),
              .undo = field["undo"].strings(),
              .was_there = field["was_there"].text(),
              .safeguard = {guard["before"].strings(), guard["after"].strings(), guard["put_back"].strings(),
                            guard["program"].text()}};
    for (const auto& [name, mark] : step_marks) {
        step.*mark = field[name].flag();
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

/// Its steps are shell text with no more marks than these, and may hold passwords.
void migrate_from_format_1(Journal& journal) {
    const auto holds_any = [](const std::string& command, const auto& parts) {
        return any_of(parts, [&](std::string_view part) { return contains(command, part); });
    };
    journal.lacks_safeguards = true;
    journal.request = without_logins(journal.request);
    for (Step& step : journal.steps) {
        for (std::string& command : step.commands) {
            for (const std::string_view word : words(command)) {
                if (const auto login = Login::of(word.substr(std::min(word.find("http"), word.size())))) {
                    step.addresses.push_back(login->address);
                }
            }
            command = without_logins(command);
            step.stops_containers = step.stops_containers || contains(command, "systemctl restart docker");
        }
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
    if (root["format"].integer() < 1 || !started || !is_absolute_path(journal.folder) || journal.steps.empty()) {
        root.fail("its format, date, folder or steps are missing");
    }
    journal.started = *started;
    journal.finished = read_number(root["finished"], 0, journal.steps.size() - 1);
    journal.begun = read_number(root["begun"], journal.finished, journal.finished + 1);
    journal.set_variables =
        root["set_variables"].list([&](const JsonField& item) { return read_number(item, 1, journal.finished); });
    if (root["format"].integer() == 1) {
        migrate_from_format_1(journal);
    }
    return journal;
}

} // namespace

std::string Journal::text() const {
    JsonArray step_list;
    for (const Step& step : steps) {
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
        throw InputError(fmt::format("a newer cudacheck left an install unfinished (journal format {}); finish it "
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
