#include "cudacheck/core/lists.hpp"
#include "shell/writer.hpp"

namespace cudacheck::shell {
namespace {

/// `module` is a function of the user's shell, which sh does not inherit. It evaluates what this program prints.
constexpr const char* module_function =
    R"sh(module() { eval "$("${LMOD_CMD:-${MODULES_CMD:-modulecmd}}" sh "$@" || echo false)"; })sh";

} // namespace

Fragment write(const action::ChangeModules& change, const Writer& writer) {
    Lines commands = writer.for_person ? Lines() : Lines{module_function};
    const auto add = [&](const char* verb, const Words& names) {
        if (!names.empty()) {
            Words words{"module", verb};
            append(words, names);
            // Only the last status counts: `sh -e` would stop at any harmless line of a modulefile that fails.
            commands.push_back(writer.command(words) + (writer.for_person ? "" : " || false"));
        }
    };
    add("unload", change.unload);
    add("load", change.load);
    return {commands};
}

bool loads_modules(const ScriptStep& step) { return step.id && step.id->kind == StepKind::LoadModules && !step.manual; }

Lines module_reminder(const ScriptSteps& steps) {
    Lines lines;
    for (const ScriptStep& step : steps) {
        append(lines, loads_modules(step) ? step.typed : Lines());
    }
    if (!lines.empty()) {
        lines.insert(lines.begin(), type_it_yourself);
    }
    return lines;
}

} // namespace cudacheck::shell
