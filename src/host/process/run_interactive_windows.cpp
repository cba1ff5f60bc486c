#include "host/process/run_interactive.hpp"

#include "cudacheck/core/path.hpp"
#include "host/process/launch_windows.hpp"

#include <atomic>

namespace cudacheck {
namespace {

using win32::Handle;

std::atomic<bool> was_asked_to_stop = false;

/// The console passes Ctrl-C to the child too, whose end is then awaited.
BOOL WINAPI note_interrupt(DWORD event) {
    was_asked_to_stop = true;
    return static_cast<BOOL>(event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT);
}

/// In no job, since an installer may leave a service or a helper running on purpose.
Result<Handle> start_line(const std::string& line, const InteractiveScript& script, HANDLE input, HANDLE output) {
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = input;
    startup.hStdOutput = startup.hStdError = output;
    const std::string shell = join_path(win32::narrow(win32::text_from(GetSystemDirectoryW)), "cmd.exe");
    std::wstring call = win32::widen("cmd.exe /d /v:off /s /c \"" + line + "\"");
    std::wstring environment = win32::environment_block({.environment = script.environment});
    PROCESS_INFORMATION started{};
    if (CreateProcessW(win32::widen(shell).c_str(), call.data(), nullptr, nullptr, TRUE, CREATE_UNICODE_ENVIRONMENT,
                       environment.data(), win32::widen(script.folder).c_str(), &startup, &started) == 0) {
        return win32::error_from(shell);
    }
    CloseHandle(started.hThread);
    return Handle(started.hProcess);
}

ProcessResult run_line(const std::string& line, const InteractiveScript& script) {
    win32::Pipe no_input;
    no_input.writer = Handle();
    const win32::Pipe output;
    HANDLE console = GetStdHandle(STD_INPUT_HANDLE);
    DWORD mode = 0;
    HANDLE input = GetConsoleMode(console, &mode) != 0 ? console : no_input.reader.get();
    const Result<Handle> process = start_line(line, script, input, output.writer.get());
    if (!process) {
        return {.ending = ProcessResult::Ending::NotStarted, .err = process.error().message};
    }
    constexpr DWORD poll_ms = 20;
    for (bool exited = false; !exited;) {
        exited = WaitForSingleObject(process->get(), poll_ms) != WAIT_TIMEOUT;
        if (std::string text; output.read_some(text)) {
            script.on_output(win32::as_utf8(text));
        }
    }
    DWORD code = 1;
    GetExitCodeProcess(process->get(), &code);
    return {.code = static_cast<int>(code)};
}

} // namespace

InteractiveResult run_interactive(const InteractiveScript& script) {
    was_asked_to_stop = false;
    SetConsoleCtrlHandler(note_interrupt, TRUE);
    InteractiveResult result;
    for (auto line = script.lines.begin(); line != script.lines.end() && result.process.succeeded(); ++line) {
        result.process = was_asked_to_stop ? ProcessResult{.code = 1} : run_line(*line, script);
    }
    SetConsoleCtrlHandler(note_interrupt, FALSE);
    result.interrupted = was_asked_to_stop;
    return result;
}

} // namespace cudacheck
