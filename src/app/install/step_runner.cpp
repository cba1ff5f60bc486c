#include "app/install/step_runner.hpp"

#include "app/install/backups.hpp"
#include "app/install/dpkg_changes.hpp"
#include "app/install/state.hpp"
#include "cudacheck/app/undo.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/download/login_file.hpp"

#include <fmt/core.h>

#include <utility>

namespace cudacheck {
namespace {

void stop_unless(const Result<Done>& result, const std::string& what) {
    if (!result) {
        throw InstallStop{InstallEnd::Failed,
                          fmt::format("{}: {}. Mend the cause and {}", what, result.error().message, run_again)};
    }
}

} // namespace

InteractiveScript system_script(const Host& host, const shell::Lines& commands, const shell::Safeguard& guard) {
    if (!host.is_windows()) {
        return {.lines = shell::guarded_for_sh(commands, guard)};
    }
    // In a variable, the lines need no quoting and no execution policy stops them.
    const shell::Lines lines =
        shell::guarded_for_powershell(commands, guard, "if ($LASTEXITCODE) { exit $LASTEXITCODE }");
    return {.lines = {R"(powershell -NoProfile -Command "Invoke-Expression $env:CUDACHECK_STEP")"},
            .environment = {{"CUDACHECK_STEP", "$ErrorActionPreference = 'Stop'\n" + join(lines, "\n")}}};
}

void StepRunner::stop_unless_passed(const InteractiveResult& result, std::size_t number) const {
    const std::size_t step = number - journal_.first_current_step();
    if (result.interrupted) {
        throw InstallStop{InstallEnd::Interrupted, fmt::format("Step {} was interrupted. Just {}", step, run_again)};
    }
    if (!result.process.succeeded()) {
        stop_unless(Error{"it " + result.process.problem()}, fmt::format("Step {} failed", step));
    }
}

std::string StepRunner::log_path() const {
    return journal_.folder.empty() ? "" : join_path(journal_.folder, "install.log");
}

void StepRunner::open() {
    if (journal_.folder.empty()) {
        const Result<std::string> folder = install_state::open_folder(host_, disk_);
        stop_unless(folder ? Result<Done>(Done{}) : folder.error(), "The folder for the log cannot be made");
        journal_.folder = *folder;
    }
    stop_unless(disk_.make_folder(journal_.folder), "The folder for the log cannot be made");
    stop_unless(disk_.make_folder(installation_.folder), "The folder for downloads cannot be made");
    log(fmt::format("\n# {}: {}\n", host_.today().str(), journal_.request));
    save();
}

void StepRunner::close() {
    if (!journal_.folder.empty()) {
        stop_unless(disk_.rename(install_state::journal_path(host_), join_path(journal_.folder, "journal.json")),
                    "The journal cannot be closed");
    }
}

void StepRunner::run_next() {
    const std::size_t number = journal_.finished + 1;
    const shell::ScriptStep& step = journal_.steps[number - 1];
    const bool was_begun = journal_.begun == number;
    catch_up();
    announce(step);
    if (!step.before_fetch.empty()) {
        stop_unless_passed(disk_.run(script_of(step.before_fetch)), number);
    }
    fetch(step, number);
    change(number, was_begun);
    finish_step();
}

void StepRunner::finish_step() {
    const shell::ScriptStep& step = journal_.steps[journal_.finished++];
    journal_.awaits_reboot = step.reboot && !step.manual;
    journal_.boot = install_state::boot_id(host_);
    save();
    if (journal_.awaits_reboot) {
        throw InstallStop{InstallEnd::Waiting, fmt::format("Restart the machine, then {}", run_again)};
    }
}

void StepRunner::log(std::string_view text) const {
    // A full disk must not end a package manager half way.
    if (!journal_.folder.empty()) {
        static_cast<void>(disk_.append(log_path(), text));
    }
}

void StepRunner::print(std::string_view text) const {
    log(text);
    console_.print(text);
}

void StepRunner::save() const {
    const shell::Lines undo = undo_of(journal_, system()).commands();
    // A step that was put back takes its lines out again.
    if (const std::string file = join_path(journal_.folder, "undo.txt"); !undo.empty() || host_.exists(file)) {
        stop_unless(disk_.write(file, join(undo, "\n") + "\n"), "The commands to undo cannot be written");
    }
    stop_unless(disk_.write(install_state::journal_path(host_), journal_.text()), "The journal cannot be written");
}

void StepRunner::await_reboot(bool go_on) {
    if (!journal_.awaits_reboot) {
        return;
    }
    const std::string boot = install_state::boot_id(host_);
    const bool is_known = !boot.empty() && !journal_.boot.empty();
    if (!go_on && !(is_known ? boot != journal_.boot : console_.confirm("Has the machine been restarted?"))) {
        throw InstallStop{InstallEnd::Waiting, "Restart the machine first. --continue goes on without that."};
    }
    journal_.awaits_reboot = false;
    save();
}

void StepRunner::catch_up() {
    if (std::exchange(has_caught_up_, true)) {
        return;
    }
    for (std::size_t number = journal_.first_current_step() + 1; number <= journal_.finished; ++number) {
        const shell::ScriptStep& step = journal_.steps[number - 1];
        if (!installation_.only_verifies()) {
            fetch(step, number);
        }
        if (has(journal_.set_variables, number)) {
            stop_unless_passed(run(step), number);
        }
    }
}

void StepRunner::announce(const shell::ScriptStep& step) const {
    const std::size_t earlier = journal_.first_current_step();
    print(fmt::format("\n==> {}/{} {}\n", journal_.finished + 1 - earlier, journal_.steps.size() - earlier,
                      printable(step.title)));
    for (const std::string_view line : lines(step.note)) {
        print(printable(line) + "\n");
    }
}

void StepRunner::change(std::size_t number, bool was_begun) {
    shell::ScriptStep& step = journal_.steps[number - 1];
    if (!was_begun && any_of(step.was_there, [&](const std::string& test) { return succeeds_quietly(test); })) {
        step.undo.clear();
    }
    Backups backups(host_, disk_, system(), journal_);
    stop_unless(backups.before_step(number), "A file cannot be backed up");
    if (step.uses_dpkg) {
        stop_unless(dpkg_changes::before_step(host_, disk_, journal_, number),
                    "The list of packages cannot be written");
    }
    if (!step.safeguard.python.empty()) {
        stop_unless(disk_.write(install_state::undo_program(journal_), step.safeguard.program),
                    "The program to undo it cannot be written");
    }
    journal_.begun = number;
    save();
    const InteractiveResult result = run(step);
    backups.after_step();
    if (step.uses_dpkg) {
        dpkg_changes::after_step(host_, journal_, number);
    }
    if (!result.process.succeeded() && !step.safeguard.put_back.empty()) {
        while (journal_.finished > journal_.first_current_step() && journal_.steps[journal_.finished - 1].prepares) {
            --journal_.finished;
        }
        journal_.begun = journal_.finished;
    }
    save();
    stop_unless_passed(result, number);
    if (!result.environment.empty()) {
        journal_.set_variables.push_back(number);
    }
}

void StepRunner::fetch(const shell::ScriptStep& step, std::size_t number) const {
    if (!step.downloads.empty()) {
        stop_unless(fetch_files(host_, disk_, step.downloads, installation_.folder, console_.fetch),
                    fmt::format("Step {} failed", number - journal_.first_current_step()));
    }
}

void StepRunner::take_stored_variables() {
    const WindowsFacts stored = detect(host_, context_.tables, {.quick = true}).windows;
    environment_ = {{"PATH", join(stored.stored_path.items, ";") + ";" + host_.variable("PATH").value_or("")}};
    if (stored.stored_cuda_path.is_present()) {
        environment_.emplace_back("CUDA_PATH", *stored.stored_cuda_path);
    }
}

InteractiveScript StepRunner::script_of(const shell::Lines& commands, const shell::Safeguard& guard) {
    const bool has_folder = !journal_.folder.empty();
    if (host_.is_windows() && has_folder && journal_.finished > 0) {
        take_stored_variables();
    }
    InteractiveScript script = system_script(host_, commands, guard);
    script.folder = has_folder ? installation_.folder : host_.identity().working_folder;
    script.environment.insert(script.environment.begin(), environment_.begin(), environment_.end());
    script.on_output = [this](std::string_view text) { print(text); };
    if (!guard.program.empty()) {
        script.environment.emplace_back(shell::Safeguard::program_variable, guard.program);
        script.environment.emplace_back(shell::Safeguard::run_variable, install_state::run_name(journal_));
    }
    return script;
}

bool StepRunner::succeeds_quietly(const std::string& command) {
    InteractiveScript script = script_of({command});
    script.on_output = [](std::string_view /*text*/) {};
    const InteractiveResult result = disk_.run(script);
    if (result.interrupted) {
        stop_unless_passed(result, journal_.finished + 1);
    }
    return result.process.succeeded();
}

InteractiveResult StepRunner::run(const shell::ScriptStep& step) {
    for (const std::string& command : step.commands) {
        log("$ " + command + "\n");
    }
    InteractiveScript script = script_of(step.commands, step.safeguard);
    const Plan& plan = installation_.plan;
    const LoginFile logins(host_, disk_, {plan.machine, plan.options, context_.tables}, step.addresses);
    logins.add_to(script.environment);
    InteractiveResult result = disk_.run(script);
    for (const auto& change : result.environment) {
        std::erase_if(environment_, [&](const auto& earlier) { return earlier.first == change.first; });
        environment_.push_back(change);
    }
    return result;
}

} // namespace cudacheck
