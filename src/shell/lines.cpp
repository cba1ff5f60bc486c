#include "cudacheck/shell/lines.hpp"

#include "cudacheck/core/lists.hpp"
#include "shell/writer.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {
namespace {

/// `line`, unless the skip holds.
std::string within(const Skip& skip, const std::string& line, const Writer& writer) {
    const bool is_path = skip.when == Skip::When::Exists || skip.when == Skip::When::Missing;
    const bool is_negated = skip.when == Skip::When::Missing || skip.when == Skip::When::Fails;
    if (writer.is_powershell()) {
        const std::string& path = skip.words.front();
        const std::string test = fmt::format(
            "Test-Path {}{}", contains(path, shell_value::anything) ? "" : "-LiteralPath ", powershell_string(path));
        return fmt::format("if ({}) {{ {} }}", is_negated ? test : "-not (" + test + ")", line);
    }
    const Writer tester{writer.system, writer.dialect, writer.for_person, skip.root};
    const std::string test = is_path ? tester.command({"test", "-e", skip.words.front()})
                                     : tester.command(skip.words) + (writer.for_person ? "" : " >/dev/null 2>&1");
    if (writer.for_person) {
        return test + (is_negated ? " &&\n  " : " ||\n  ") + line;
    }
    return fmt::format("if {}{}; then {}; fi", is_negated ? "" : "! ", test, line);
}

/// Makes the first of `more` wait for the success of the last of `lines`.
void chain(Lines& lines, Lines& more, const Writer& writer) {
    if (writer.is_powershell()) {
        more.front() = "if ($?) { " + more.front() + " }";
        return;
    }
    lines.back() += (writer.for_person ? " &&\n  " : " && ") + more.front();
    more.erase(more.begin());
}

/// The commands of some actions in turn.
class CommandList {
public:
    explicit CommandList(const Writer& writer) : writer_(writer) {}

    void add(const Action& action, Lines more) {
        if (more.empty()) {
            return;
        }
        if (action.is_chained && !lines_.empty() && (writer_.for_person || !writer_.is_powershell())) {
            chain(lines_, more, writer_);
            is_chain_open_ = !writer_.for_person;
        }
        if (!more.empty()) {
            close_chain();
            append(lines_, more);
        }
    }

    Lines take() {
        close_chain();
        return std::exchange(lines_, {});
    }

private:
    /// `sh -e` does not stop when the first part of an `&&` list fails.
    void close_chain() {
        if (std::exchange(is_chain_open_, false)) {
            lines_.back() += " || false";
        }
    }

    const Writer& writer_;
    Lines lines_;
    bool is_chain_open_ = false;
};

void add_all_once(Words& list, const Words& more) {
    for (const std::string& word : more) {
        add_once(list, word);
    }
}

void add_to_step(ScriptStep& step, const Fragment& fragment) {
    step.undo.insert(step.undo.begin(), fragment.undo.begin(), fragment.undo.end());
    append(step.was_there, fragment.was_there);
    add_all_once(step.edits, fragment.edits);
    add_all_once(step.addresses, fragment.addresses);
    append(step.safeguard.before, fragment.safeguard.before);
    append(step.safeguard.after, fragment.safeguard.after);
    append(step.safeguard.put_back, fragment.safeguard.put_back);
}

} // namespace

Fragment write_action(const Action& action, Writer writer) {
    writer.root = action.root;
    Fragment fragment = std::visit([&](const auto& operation) { return write(operation, writer); }, action.operation);
    for (const Skip& skip : action.skips) {
        for (std::string& line : fragment.commands) {
            line = !writer.for_person || skip.is_shown ? within(skip, line, writer) : line;
        }
    }
    return fragment;
}

Lines typed_lines(const Step& step, const System& system) {
    const Writer writer{system, dialect_of(system), true};
    CommandList commands(writer);
    for (const Action& action : step.actions) {
        if (!action.is_only_for_scripts) {
            commands.add(action, write_action(action, writer).commands);
        }
    }
    return commands.take();
}

Lines ScriptStep::all_commands() const {
    Lines lines = before_fetch;
    append(lines, fetch);
    append(lines, commands);
    return lines;
}

ScriptStep script_step(const Step& step, const System& system) {
    ScriptStep result{.id = step.id,
                      .title = step.title,
                      .note = step.note,
                      .typed = typed_lines(step, system),
                      .downloads = step.downloads(),
                      .root = step.needs_root(),
                      .reboot = step.restarts(),
                      .manual = step.is_manual(),
                      .needs_repository = step.needs_repository(),
                      .prepares = step.prepares};
    for (const Consent consent : {Consent::Licence, Consent::Removal, Consent::StopDesktop, Consent::StopContainers}) {
        if (step.needs(consent)) {
            result.consents.push_back(consent);
        }
    }
    const Writer writer = Writer::for_scripts(system);
    CommandList commands(writer);
    std::string python;
    Words to_keep;
    for (const Action& action : step.actions) {
        const Fragment fragment = write_action(action, writer);
        if (action.get<action::Fetch>() != nullptr) {
            append(result.before_fetch, commands.take());
            append(result.fetch, fragment.commands);
        } else {
            commands.add(action, fragment.commands);
        }
        add_to_step(result, fragment);
        const auto* packages = action.get<action::SystemPackages>();
        result.uses_dpkg = result.uses_dpkg || (packages != nullptr && packages->tool == PackageTool::Apt &&
                                                packages->verb != action::SystemPackages::Verb::Refresh);
        python = fragment.python.empty() ? python : fragment.python;
        append(to_keep, fragment.to_keep);
    }
    result.commands = commands.take();
    if (!result.fetch.empty() && !writer.is_powershell()) {
        result.fetch.emplace(result.fetch.begin(), fetch_function);
    }
    if (!python.empty()) {
        for (const std::string& file : result.edits) {
            append(to_keep, {"--edited", file});
        }
        result.safeguard = python_safeguard(python, to_keep, writer);
    }
    return result;
}

ScriptSteps script_steps(const Steps& steps, const System& system) {
    ScriptSteps all;
    for (const Step& step : steps) {
        all.push_back(script_step(step, system));
    }
    return all;
}

} // namespace cudacheck::shell
