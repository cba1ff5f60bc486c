#include "cudacheck/host/process/process.hpp"
#include "host/process/launch_windows.hpp"

namespace cudacheck {
namespace {

using Ending = ProcessResult::Ending;
using win32::Handle;
using win32::Pipe;

bool has_exited(HANDLE process, DWORD wait_ms, ProcessResult& result) {
    DWORD code = 0;
    if (WaitForSingleObject(process, wait_ms) != WAIT_OBJECT_0 || GetExitCodeProcess(process, &code) == 0) {
        return false;
    }
    // An unhandled exception or a failure to load leaves its NTSTATUS as the exit code.
    constexpr DWORD status_class = 0xF000'0000;
    constexpr DWORD error_status = 0xC000'0000;
    result.ending = (code & status_class) == error_status ? Ending::Crashed : Ending::Exited;
    result.code = static_cast<int>(code);
    return true;
}

/// The child's exit ends the wait, not the pipes': a server that it started may hold them for ever.
ProcessResult collect(HANDLE process, const Command& command, const Pipe& out, const Pipe& err) {
    constexpr DWORD pause_ms = 2;
    const ULONGLONG start = GetTickCount64();
    ProcessResult result;
    bool exited = false;
    while (true) {
        const bool heard_out = out.read_some(result.out);
        const bool heard = err.read_some(result.err) || heard_out;
        if (result.out.size() + result.err.size() > command.output_limit) {
            result.ending = Ending::TooMuchOutput;
            return result;
        }
        if ((exited && !heard) || (!command.end_marker.empty() && result.out.ends_with(command.end_marker))) {
            return result;
        }
        exited = exited || has_exited(process, heard ? 0 : pause_ms, result);
        if (!exited && static_cast<double>(GetTickCount64() - start) > command.timeout_seconds * 1000) {
            result.ending = Ending::TimedOut;
            return result;
        }
    }
}

} // namespace

ProcessResult run_process(const Command& command) {
    Pipe input;
    const Pipe out;
    const Pipe err;
    if (!input.reader || !out.reader || !err.reader) {
        return {.ending = Ending::NotStarted, .err = win32::error_from("a pipe").message};
    }
    input.writer = Handle();
    const auto child = win32::launch(command, {input.reader.get(), out.writer.get(), err.writer.get()});
    if (!child) {
        return {.ending = Ending::NotStarted, .err = child.error().message};
    }
    ProcessResult result = collect(child->process.get(), command, out, err);
    // In case it could not be put in its job.
    TerminateProcess(child->process.get(), 1);
    result.out = win32::as_utf8(result.out);
    result.err = win32::as_utf8(result.err);
    return result;
}

} // namespace cudacheck
