#include "host/process/launch_windows.hpp"

#include "cudacheck/core/path.hpp"
#include "cudacheck/core/text.hpp"

#include <array>
#include <map>

namespace cudacheck::win32 {
namespace {

struct CommandLine {
    std::string program;
    std::string line;
};

/// As the C runtime splits it again: backslashes are special only before a quote.
std::string quoted(const std::string& word) {
    if (!word.empty() && word.find_first_of(" \t\n\v\"&|<>^(),;=") == std::string::npos) {
        return word;
    }
    std::string text = "\"";
    std::size_t backslashes = 0;
    for (const char c : word) {
        if (c == '"') {
            text.append(backslashes + 1, '\\');
        }
        backslashes = c == '\\' ? backslashes + 1 : 0;
        text += c;
    }
    return text.append(backslashes, '\\') + '"';
}

Result<CommandLine> command_line(std::vector<std::string> words) {
    if (words.empty()) {
        return Error{"no program"};
    }
    const std::string program = replace_all(words[0], "/", "\\");
    const bool is_batch = lowercase(program).ends_with(".bat") || lowercase(program).ends_with(".cmd");
    words[0] = program;
    for (std::string& word : words) {
        // cmd.exe reads a batch file's arguments again, and no quoting hides these from it.
        if (is_batch && word.find_first_of("\"%\r\n") != std::string::npos) {
            return Error{program + ": an argument cannot be passed to a batch file safely"};
        }
        word = quoted(word);
    }
    if (!is_batch) {
        return CommandLine{program, join(words, " ")};
    }
    return CommandLine{join_path(narrow(text_from(GetSystemDirectoryW)), "cmd.exe"),
                       "cmd.exe /d /v:off /s /c \"" + join(words, " ") + "\""};
}

Handle make_job() {
    Handle job(CreateJobObjectW(nullptr, nullptr));
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

/// Probes start programs at the same time, and none may inherit another's pipes.
class InheritedHandles {
public:
    explicit InheritedHandles(const ChildStreams& streams) : handles_{streams.input, streams.output, streams.errors} {
        SIZE_T size = 0;
        InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
        storage_.resize(size);
        InitializeProcThreadAttributeList(list(), 1, 0, &size);
        UpdateProcThreadAttribute(list(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, static_cast<void*>(handles_.data()),
                                  sizeof handles_, nullptr, nullptr);
    }
    InheritedHandles(const InheritedHandles&) = delete;
    InheritedHandles& operator=(const InheritedHandles&) = delete;
    ~InheritedHandles() { DeleteProcThreadAttributeList(list()); }

    LPPROC_THREAD_ATTRIBUTE_LIST list() { return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage_.data()); }

private:
    std::array<HANDLE, 3> handles_;
    std::vector<char> storage_;
};

} // namespace

Pipe::Pipe() {
    // Roomy, so that a child seldom waits between two looks at it.
    constexpr DWORD capacity = 256 * 1024;
    SECURITY_ATTRIBUTES inheritable{sizeof(SECURITY_ATTRIBUTES), nullptr, TRUE};
    HANDLE read_end = nullptr;
    HANDLE write_end = nullptr;
    if (CreatePipe(&read_end, &write_end, &inheritable, capacity) != 0) {
        reader = Handle(read_end);
        writer = Handle(write_end);
    }
}

bool Pipe::read_some(std::string& text) const {
    DWORD waiting = 0;
    if (PeekNamedPipe(reader.get(), nullptr, 0, nullptr, &waiting, nullptr) == 0 || waiting == 0) {
        return false;
    }
    const std::size_t start = text.size();
    text.resize(start + waiting);
    DWORD count = 0;
    ReadFile(reader.get(), &text[start], waiting, &count, nullptr);
    text.resize(start + count);
    return count > 0;
}

std::string as_utf8(const std::string& bytes) {
    const int size = static_cast<int>(bytes.size());
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes.data(), size, nullptr, 0) != 0) {
        return bytes;
    }
    const UINT console = GetConsoleOutputCP();
    return narrow(widen(bytes, console == 0 || console == CP_UTF8 ? CP_OEMCP : console));
}

/// Windows wants the entries sorted by name, without regard to case.
std::wstring environment_block(const Command& command) {
    const auto sort_key = [](std::string name) {
        for (char& c : name) {
            c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
        }
        return name;
    };
    std::map<std::string, std::wstring> entries;
    wchar_t* inherited = GetEnvironmentStringsW();
    for (const wchar_t* next = inherited; next != nullptr && *next != L'\0';) {
        const std::wstring_view entry = next;
        // The names of cmd's own entries start with `=`.
        entries[sort_key(narrow(entry.substr(0, entry.find(L'=', 1))))] = entry;
        next += entry.size() + 1;
    }
    FreeEnvironmentStringsW(inherited);
    for (const auto& [name, value] : command.environment) {
        if (value) {
            entries[sort_key(name)] = widen(name + "=" + *value);
        } else {
            entries.erase(sort_key(name));
        }
    }
    std::wstring block;
    for (const auto& entry : entries) {
        block.append(entry.second).push_back(L'\0');
    }
    return block + L'\0';
}

Result<Child> launch(const Command& command, const ChildStreams& streams) {
    const Result<CommandLine> call = command_line(command.arguments);
    if (!call) {
        return call.error();
    }
    InheritedHandles inherited(streams);
    STARTUPINFOEXW startup{};
    startup.StartupInfo.cb = sizeof startup;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = streams.input;
    startup.StartupInfo.hStdOutput = streams.output;
    startup.StartupInfo.hStdError = streams.errors;
    startup.lpAttributeList = inherited.list();
    // Suspended, so that it starts no child before it is in the job. Without a console to share, it would open one.
    const DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT |
                        (GetConsoleOutputCP() == 0 ? CREATE_NO_WINDOW : 0);
    std::wstring line = widen(call->line);
    std::wstring environment = environment_block(command);
    PROCESS_INFORMATION started{};
    if (CreateProcessW(wide_path(call->program).c_str(), line.data(), nullptr, nullptr, TRUE, flags, environment.data(),
                       nullptr, &startup.StartupInfo, &started) == 0) {
        return error_from(command.arguments[0]);
    }
    Child child{make_job(), Handle(started.hProcess)};
    const Handle thread(started.hThread);
    AssignProcessToJobObject(child.job.get(), child.process.get());
    ResumeThread(thread.get());
    return child;
}

} // namespace cudacheck::win32
