#include "cudacheck/core/lists.hpp"
#include "shell/writer.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {
namespace {

using Wait = action::Run::Wait;

/// PowerShell joins the items of the list with spaces, and quotes none.
std::string start_process(const Words& words, const Writer& writer) {
    constexpr std::size_t longest_item = 124;
    Words items{""};
    for (auto word = words.begin() + 1; word != words.end(); ++word) {
        if (writer.for_person && items.back().size() + word->size() > longest_item) {
            items.emplace_back();
        }
        items.back() += (items.back().empty() ? "" : " ") + *word;
    }
    for (std::string& item : items) {
        item = powershell_string(item);
    }
    return fmt::format("Start-Process {} -Wait -ArgumentList {}", writer.word(words.front()), join(items, ",\n  "));
}

} // namespace

Fragment write(const action::Run& run, const Writer& writer) {
    std::string line = run.wait == Wait::ForAllThatItStarts ? start_process(run.words, writer)
                                                            : writer.command(run.words, run.variables);
    // PowerShell waits for a program with windows only in a pipeline.
    line += run.wait == Wait::ForWindow ? " | Out-Null" : "";
    if (!run.makes.empty() && !writer.for_person) {
        // NVIDIA's failures are negative numbers. Microsoft's installers also report a pending restart as a failure.
        const bool has_status = run.wait == Wait::ForAllThatItStarts;
        line =
            fmt::format("{}if ({}-not (Test-Path {})) {{ throw 'It was not installed.' }}",
                        has_status ? "" : line + "; $global:LASTEXITCODE = 0; ",
                        has_status ? "(" + line + " -PassThru).ExitCode -lt 0 -or " : "", powershell_string(run.makes));
    }
    if (run.wait == Wait::ForAllThatItStarts && writer.for_person) {
        line += " -PassThru | Format-List ExitCode";
    }
    line += run.may_fail && !writer.for_person ? " || true" : "";
    Fragment fragment{.commands = {line}, .edits = run.edits, .addresses = run.addresses};
    if (!run.undo.empty()) {
        fragment.undo = {writer.command(run.undo)};
    }
    if (!run.done_already.empty()) {
        fragment.was_there = {writer.command(run.done_already)};
    }
    return fragment;
}

Fragment write(const action::Verify& verify, const Writer& writer) {
    Words words = verify.program;
    // Scripts also prepare images and login nodes.
    append(words, writer.for_person ? Words{"verify"} : Words{"verify", "--allow-no-gpu"});
    append(words, verify.options);
    return {{writer.command(words)}};
}

/// A script stops here, and leaves the moment to its user.
Fragment write(const action::Restart& /*restart*/, const Writer& writer) {
    if (!writer.for_person) {
        return {};
    }
    return {{writer.command({writer.is_powershell() ? "Restart-Computer" : "reboot"})}};
}

Fragment write(const action::ByHand& /*by_hand*/, const Writer& /*writer*/) { return {}; }

} // namespace cudacheck::shell
