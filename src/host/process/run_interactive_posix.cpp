#include "host/process/run_interactive.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/text.hpp"
#include "host/process/descriptor_posix.hpp"
#include "host/process/launch_posix.hpp"

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <ctime>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cudacheck {
namespace {

using posix::Descriptor;
using posix::Pipe;

constexpr int variables_descriptor = 9;
constexpr std::string_view divider = "cudacheck-divider";
constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

volatile std::sig_atomic_t was_asked_to_stop = 0;
volatile std::sig_atomic_t signal_to_pass_on = 0;

void note_signal(int signal, siginfo_t* info, void* /*context*/) {
    was_asked_to_stop = 1;
    // The terminal signals the children itself, and a second signal would break into their clean-up.
    if (info->si_code != SI_KERNEL) {
        signal_to_pass_on = signal;
    }
}

/// While one lives, a signal to stop ends the script and not this program.
class SignalWatch {
public:
    SignalWatch() {
        was_asked_to_stop = 0;
        signal_to_pass_on = 0;
        struct sigaction noting{};
        noting.sa_sigaction = note_signal;
        noting.sa_flags = SA_SIGINFO | SA_RESTART;
        for (std::size_t index = 0; index < stop_signals.size(); ++index) {
            ::sigaction(stop_signals[index], nullptr, &before_[index]);
            if (before_[index].sa_handler != SIG_IGN) {
                ::sigaction(stop_signals[index], &noting, nullptr);
            }
        }
    }
    SignalWatch(const SignalWatch&) = delete;
    SignalWatch& operator=(const SignalWatch&) = delete;
    ~SignalWatch() {
        for (std::size_t index = 0; index < stop_signals.size(); ++index) {
            ::sigaction(stop_signals[index], &before_[index], nullptr);
        }
    }

private:
    std::array<struct sigaction, stop_signals.size()> before_{};
};

/// The script shares our process group, or it could not read the terminal, so its processes are found one by one.
void signal_tree(pid_t process, int signal) {
    const std::string path = fmt::format("/proc/{0}/task/{0}/children", process);
    const Descriptor list(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const std::string children = posix::read_all(list.get(), path, std::size_t{1} << 20U).value_or("");
    ::kill(process, signal);
    for (const std::string_view word : words(children)) {
        if (const auto child = parse_integer(word); child > 0) {
            signal_tree(static_cast<pid_t>(*child), signal);
        }
    }
}

/// The shell lists its variables before and after the lines, which do not see that descriptor.
std::string shell_text(const InteractiveScript& script) {
    return fmt::format("set -e\n/usr/bin/env -0 >&{0} || :\n{{ :\n{1}\n}} {0}>&-\n"
                       "{{ printf '{2}\\000'; /usr/bin/env -0; }} >&{0} || :\n",
                       variables_descriptor, join(script.lines, "\n"), divider);
}

decltype(Command::environment) changes_in(std::string_view listing) {
    const std::vector<std::string_view> entries = split(listing, '\0');
    const auto middle = std::find(entries.begin(), entries.end(), divider);
    decltype(Command::environment) changes;
    if (middle == entries.end()) {
        return changes;
    }
    const std::vector<std::string_view> earlier(entries.begin(), middle);
    const std::vector<std::string_view> later(middle + 1, entries.end());
    for (const std::string_view entry : earlier) {
        if (!any_of(later, [&](std::string_view other) { return before(other, "=") == before(entry, "="); })) {
            changes.emplace_back(before(entry, "="), std::nullopt);
        }
    }
    for (const std::string_view entry : later) {
        if (const auto value = after(entry, "="); value && !has(earlier, entry)) {
            changes.emplace_back(before(entry, "="), *value);
        }
    }
    std::erase_if(changes, [](const auto& change) { return has(words("_ PWD OLDPWD SHLVL"), change.first); });
    return changes;
}

pid_t start_shell(const InteractiveScript& script, const Pipe& output, const Pipe& variables) {
    std::vector<std::string> arguments{"/bin/sh", "-c", shell_text(script)};
    std::vector<std::string> environment = posix::environment_for({.environment = script.environment});
    const std::vector<char*> argument_pointers = posix::pointers_to(arguments);
    const std::vector<char*> environment_pointers = posix::pointers_to(environment);
    const Pipe no_input;
    const pid_t child = ::fork();
    if (child != 0) {
        return child;
    }
    // If this program is killed, no further line starts.
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGPIPE, SIG_DFL);
    if (::isatty(STDIN_FILENO) == 0) {
        ::dup2(no_input.reader.get(), STDIN_FILENO);
    }
    ::dup2(output.writer.get(), STDOUT_FILENO);
    ::dup2(output.writer.get(), STDERR_FILENO);
    ::dup2(variables.writer.get(), variables_descriptor);
    ::fcntl(variables_descriptor, F_SETFD, 0);
    if (::chdir(script.folder.c_str()) == 0) {
        ::execve(argument_pointers[0], argument_pointers.data(), environment_pointers.data());
    }
    posix::write_all(STDERR_FILENO, "/bin/sh cannot be started in the folder for downloads\n");
    constexpr int not_started = 127;
    ::_exit(not_started);
}

/// False when nothing arrived in time. A stream that has ended is dropped.
bool relay(std::array<pollfd, 2>& streams, int wait_ms, const InteractiveScript& script, std::string& listing) {
    if (::poll(streams.data(), streams.size(), wait_ms) <= 0) {
        return false;
    }
    std::array<char, 32768> buffer;
    for (pollfd& stream : streams) {
        const ssize_t count = stream.revents == 0 ? -1 : ::read(stream.fd, buffer.data(), buffer.size());
        const std::string_view text(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
        if (count == 0) {
            stream.fd = -1;
        } else if (&stream == streams.data()) {
            script.on_output(text);
        } else {
            listing += text;
        }
    }
    return true;
}

} // namespace

InteractiveResult run_interactive(const InteractiveScript& script) {
    Pipe output;
    Pipe variables;
    const SignalWatch watch;
    const pid_t shell = output.writer && variables.writer ? start_shell(script, output, variables) : -1;
    if (shell < 0) {
        return {{.ending = ProcessResult::Ending::NotStarted, .err = posix::last_error("/bin/sh").message}};
    }
    output.writer = Descriptor();
    variables.writer = Descriptor();

    std::array<pollfd, 2> streams{{{output.reader.get(), POLLIN, 0}, {variables.reader.get(), POLLIN, 0}}};
    std::string listing;
    int status = 0;
    constexpr int poll_ms = 20;
    while (::waitpid(shell, &status, WNOHANG) == 0) {
        relay(streams, poll_ms, script, listing);
        if (const int signal = signal_to_pass_on; signal != 0) {
            signal_to_pass_on = 0;
            signal_tree(shell, signal);
        }
    }
    // A daemon may hold the pipe for ever, so only an interrupted program gets time to finish.
    const std::time_t deadline = std::time(nullptr) + 10;
    while (std::time(nullptr) < deadline &&
           (relay(streams, poll_ms, script, listing) || (was_asked_to_stop != 0 && streams[0].fd >= 0))) {
    }
    const bool exited = WIFEXITED(status);
    return {{.ending = exited ? ProcessResult::Ending::Exited : ProcessResult::Ending::Crashed,
             .code = exited ? WEXITSTATUS(status) : WTERMSIG(status)},
            was_asked_to_stop != 0,
            changes_in(listing)};
}

} // namespace cudacheck
