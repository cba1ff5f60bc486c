#include "app/install/backups.hpp"
#include "app/install/state.hpp"
#include "cudacheck/app/install.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/download/login_file.hpp"

#include <fmt/core.h>

#include <utility>

namespace cudacheck {
namespace {

/// Ends a run before its last step has passed.
struct InstallStop {
    InstallEnd status;
    std::string message;
};

constexpr std::string_view run_again = "run the same command again, and it goes on from there.";

void stop_unless(const Result<Done>& result, const std::string& what) {
    if (!result) {
        throw InstallStop{InstallEnd::Failed,
                          fmt::format("{}: {}. Mend the cause and {}", what, result.error().message, run_again)};
    }
}

void stop_unless_passed(const InteractiveResult& result, std::size_t step) {
    if (result.interrupted) {
        throw InstallStop{InstallEnd::Interrupted, fmt::format("Step {} was interrupted. Just {}", step, run_again)};
    }
    if (!result.process.succeeded()) {
        stop_unless(Error{"it " + result.process.problem()}, fmt::format("Step {} failed", step));
    }
}

class InstallRun {
public:
    InstallRun(const Context& context, WritableHost& disk, Installation& installation, const InstallInput& input,
               const InstallConsole& console)
        : context_(context), host_(context.host), disk_(disk), installation_(installation),
          journal_(installation.journal), input_(input), console_(console) {}

    InstallOutcome all() {
        try {
            open();
            await_reboot();
            while (!installation_.only_verifies()) {
                next_step();
            }
            verify();
            return ended(InstallEnd::Ok, environment_.empty() ? "Done." : "Done. New terminals have the new settings.");
        } catch (const InstallStop& stop) {
            return ended(stop.status, stop.message);
        }
    }

private:
    const System& system() const { return installation_.plan.machine.system; }
    std::string log_path() const { return journal_.folder.empty() ? "" : join_path(journal_.folder, "install.log"); }

    void log(std::string_view text) const {
        // A full disk must not end a package manager half way.
        if (!journal_.folder.empty()) {
            static_cast<void>(disk_.append(log_path(), text));
        }
    }

    void print(std::string_view text) const {
        log(text);
        console_.print(text);
    }

    InstallOutcome ended(InstallEnd status, const std::string& message) const {
        log("\n" + message + "\n");
        return {status, message, log_path()};
    }

    void save() const {
        const Undo undo = undo_of(journal_, system());
        // A step that was put back takes its lines out again.
        if (const std::string file = join_path(journal_.folder, "undo.txt");
            !undo.commands.empty() || host_.exists(file)) {
            stop_unless(disk_.write(file, join(undo.commands, "\n") + "\n"), "The commands to undo cannot be written");
        }
        stop_unless(disk_.write(install_state::journal_path(host_), journal_.text()), "The journal cannot be written");
    }

    /// With nothing to install there is nothing to record, and another request's journal stays in use.
    void open() {
        if (journal_.steps.size() == 1 && !input_.restart) {
            return;
        }
        if (!installation_.resumed) {
            const Result<std::string> folder = install_state::open_folder(host_, disk_);
            stop_unless(folder ? Result<Done>(Done{}) : folder.error(), "The folder for the log cannot be made");
            journal_.folder = *folder;
        }
        stop_unless(disk_.make_folder(journal_.folder), "The folder for the log cannot be made");
        stop_unless(disk_.make_folder(installation_.folder), "The folder for downloads cannot be made");
        log(fmt::format("\n# {}: {}\n", host_.today().str(), journal_.request));
        save();
    }

    /// Whether the machine, as it is now, still calls for a step like this.
    bool is_still_planned(const shell::ScriptStep& step) const {
        const Plan& plan = installation_.plan;
        return !plan.solution.selection || !step.id || step.id->kind == StepKind::Advice ||
               any_of(plan.steps,
                      [&](const Step& other) { return other.id == *step.id || (step.reboot && other.restarts()); });
    }

    void await_reboot() {
        if (!journal_.awaits_reboot) {
            return;
        }
        const std::string boot = install_state::boot_id(host_);
        const bool is_known = !boot.empty() && !journal_.boot.empty();
        if (!input_.go_on &&
            !(is_known ? boot != journal_.boot : console_.confirm("Has the machine been restarted?"))) {
            throw InstallStop{InstallEnd::Waiting, "Restart the machine first. --continue goes on without that."};
        }
        journal_.awaits_reboot = false;
        save();
    }

    /// On resuming, redoes what the journal does not keep: downloads that were deleted, and the variables that steps
    /// set.
    void catch_up() {
        if (std::exchange(has_caught_up_, true)) {
            return;
        }
        for (std::size_t number = 1; number <= journal_.finished; ++number) {
            const shell::ScriptStep& step = journal_.steps[number - 1];
            if (!installation_.only_verifies()) {
                fetch(step, number);
            }
            if (has(journal_.set_variables, number)) {
                stop_unless_passed(run(step), number);
            }
        }
    }

    void announce(const shell::ScriptStep& step) const {
        print(fmt::format("\n==> {}/{} {}\n", journal_.finished + 1, journal_.steps.size(), printable(step.title)));
        for (const std::string_view line : lines(step.note)) {
            print(printable(line) + "\n");
        }
    }

    void next_step() {
        const std::size_t number = journal_.finished + 1;
        const shell::ScriptStep& step = journal_.steps[number - 1];
        const bool was_begun = journal_.begun == number;
        if (!step.manual) {
            catch_up();
        }
        announce(step);
        if (step.manual) {
            journal_.begun = number;
            save();
            await_person(step, was_begun);
        } else {
            if (!step.before_fetch.empty()) {
                stop_unless_passed(disk_.run(script_of(step.before_fetch)), number);
            }
            fetch(step, number);
            change(number, was_begun);
        }
        journal_.finished = number;
        journal_.awaits_reboot = step.reboot && !step.manual;
        journal_.boot = install_state::boot_id(host_);
        save();
        if (journal_.awaits_reboot) {
            throw InstallStop{InstallEnd::Waiting, fmt::format("Restart the machine, then {}", run_again)};
        }
    }

    void await_person(const shell::ScriptStep& step, bool was_shown) const {
        if (was_shown && (input_.go_on || !is_still_planned(step) || console_.confirm("Is this done?"))) {
            return;
        }
        const std::string typed = join(step.typed, "\n");
        for (const std::string_view command : lines(typed)) {
            print("  " + printable(command) + "\n");
        }
        throw InstallStop{InstallEnd::Waiting,
                          fmt::format("Do step {} by hand{}, then run the same command again with --continue.",
                                      journal_.begun, step.reboot ? " and restart the machine" : "")};
    }

    /// Runs a step for the first time or after a failure, and records how to undo it.
    void change(std::size_t number, bool was_begun) {
        shell::ScriptStep& step = journal_.steps[number - 1];
        if (!was_begun && any_of(step.was_there, [&](const std::string& test) { return succeeds_quietly(test); })) {
            step.undo.clear();
        }
        Backups backups(host_, disk_, system(), journal_);
        stop_unless(backups.before_step(number), "A file cannot be backed up");
        journal_.begun = number;
        save();
        const InteractiveResult result = run(step);
        backups.after_step();
        if (!result.process.succeeded() && !step.safeguard.put_back.empty()) {
            while (journal_.finished > 0 && journal_.steps[journal_.finished - 1].prepares) {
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

    void fetch(const shell::ScriptStep& step, std::size_t number) const {
        if (!step.downloads.empty()) {
            stop_unless(fetch_files(host_, disk_, step.downloads, installation_.folder, console_.fetch),
                        fmt::format("Step {} failed", number));
        }
    }

    /// On Windows a step stores its variables in the registry, for new terminals.
    void take_stored_variables() {
        const WindowsFacts stored = detect(host_, context_.tables, {.quick = true}).windows;
        environment_ = {{"PATH", join(stored.stored_path.items, ";") + ";" + host_.variable("PATH").value_or("")}};
        if (stored.stored_cuda_path.is_present()) {
            environment_.emplace_back("CUDA_PATH", *stored.stored_cuda_path);
        }
    }

    InteractiveScript script_of(const shell::Lines& commands, const shell::Safeguard& guard = {}) {
        const bool has_folder = !journal_.folder.empty();
        if (host_.is_windows() && has_folder && journal_.finished > 0) {
            take_stored_variables();
        }
        InteractiveScript script{.lines = shell::guarded_for_sh(commands, guard),
                                 .folder = has_folder ? installation_.folder : host_.identity().working_folder,
                                 .environment = environment_,
                                 .on_output = [this](std::string_view text) { print(text); }};
        if (host_.is_windows()) {
            // In a variable, the lines need no quoting and no execution policy stops them.
            const shell::Lines lines =
                shell::guarded_for_powershell(commands, guard, "if ($LASTEXITCODE) { exit $LASTEXITCODE }");
            script.environment.emplace_back("CUDACHECK_STEP", "$ErrorActionPreference = 'Stop'\n" + join(lines, "\n"));
            script.lines = {R"(powershell -NoProfile -Command "Invoke-Expression $env:CUDACHECK_STEP")"};
        }
        if (!guard.program.empty()) {
            script.environment.emplace_back(shell::Safeguard::program_variable, guard.program);
        }
        return script;
    }

    bool succeeds_quietly(const std::string& command) {
        InteractiveScript script = script_of({command});
        script.on_output = [](std::string_view /*text*/) {};
        const InteractiveResult result = disk_.run(script);
        if (result.interrupted) {
            stop_unless_passed(result, journal_.finished + 1);
        }
        return result.process.succeeded();
    }

    InteractiveResult run(const shell::ScriptStep& step) {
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

    /// The journal is closed whatever the verdict, so that the next install plans for what is wrong.
    void verify() {
        catch_up();
        announce(journal_.steps.back());
        const InteractiveResult result = run(journal_.steps.back());
        if (result.interrupted) {
            throw InstallStop{InstallEnd::Interrupted,
                              fmt::format("The verification was interrupted. Just {}", run_again)};
        }
        if (!journal_.folder.empty()) {
            stop_unless(disk_.rename(install_state::journal_path(host_), join_path(journal_.folder, "journal.json")),
                        "The journal cannot be closed");
        }
        if (!result.process.succeeded()) {
            throw InstallStop{InstallEnd::Unverified,
                              "Every step is done, but the verification failed, as shown above."};
        }
        journal_.finished = journal_.steps.size();
    }

    const Context& context_;
    const Host& host_;
    WritableHost& disk_;
    Installation& installation_;
    Journal& journal_;
    const InstallInput& input_;
    const InstallConsole& console_;
    /// What the steps so far have set.
    decltype(Command::environment) environment_;
    bool has_caught_up_ = false;
};

} // namespace

InstallOutcome execute(const Context& context, WritableHost& disk, Installation& installation,
                       const InstallInput& input, const InstallConsole& console) {
    return InstallRun(context, disk, installation, input, console).all();
}

} // namespace cudacheck
