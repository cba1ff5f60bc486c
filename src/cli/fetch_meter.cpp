#include "cli/fetch_meter.hpp"

#include "cudacheck/host/terminal.hpp"
#include "cudacheck/report/progress.hpp"

#include <ctime>
#include <memory>

namespace cudacheck::cli {
namespace {

/// Keeps one changing line on a terminal. A log gets a line now and then.
class Meter {
public:
    void show(const FetchProgress& progress) {
        constexpr std::time_t seconds_between_lines = 5;
        const std::time_t now = std::time(nullptr);
        if (is_finished(progress)) {
            write(progress_line(progress) + "\n");
            last_line_ = now;
        } else if (terminal_.is_terminal) {
            // The last column stays free, since writing there wraps on some terminals.
            const std::string bar = progress_bar(progress, (terminal_.width > 1 ? terminal_.width : 80) - 1);
            static_cast<void>(write_stream(Stream::Errors, "\r" + bar));
            shown_ = bar.size();
        } else if (now - last_line_ >= seconds_between_lines) {
            write(progress_line(progress) + "\n");
            last_line_ = now;
        }
    }

    /// Writes in the bar's place.
    void write(const std::string& text) {
        const std::string wipe = shown_ > 0 ? "\r" + std::string(shown_, ' ') + "\r" : "";
        static_cast<void>(write_stream(Stream::Errors, wipe + text));
        shown_ = 0;
    }

private:
    TerminalInfo terminal_ = terminal_info(Stream::Errors);
    std::size_t shown_ = 0;
    std::time_t last_line_ = std::time(nullptr);
};

} // namespace

FetchOptions fetch_options_of(const Invocation& invocation) {
    const auto meter = std::make_shared<Meter>();
    return {.mirror = std::string(trim(invocation.arguments.value("--mirror"))),
            .stall_seconds = invocation.timeout_seconds,
            .on_progress = [meter](const FetchProgress& progress) { meter->show(progress); },
            .on_note =
                [meter](std::string_view note) {
                    meter->write("");
                    tell_user(note);
                }};
}

} // namespace cudacheck::cli
