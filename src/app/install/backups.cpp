#include "app/install/backups.hpp"

#include "app/install/state.hpp"
#include "cudacheck/core/checksum.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

/// Empty unless `now` is `earlier` and one line more, which it did not hold.
std::string added_line(std::string_view earlier, std::string_view now) {
    const std::string_view line = now.starts_with(earlier) ? trim(now.substr(earlier.size())) : "";
    return contains(line, "\n") || has(lines(earlier), line) ? "" : std::string(line);
}

} // namespace

std::optional<std::string> Backups::run(const std::string& command) const {
    std::string output;
    const InteractiveResult result = disk_.run(
        {.lines = {command}, .folder = journal_.folder, .on_output = [&](std::string_view text) { output += text; }});
    return result.process.succeeded() ? std::optional(output) : std::nullopt;
}

Result<Done> Backups::before_step(std::size_t number) {
    const shell::ScriptStep& step = journal_.steps[number - 1];
    first_ = journal_.backups.size();
    for (const std::string& edited : step.edits) {
        const std::string file = install_state::full_path(host_, edited);
        std::string copy;
        for (std::size_t count = journal_.backups.size() + 1; copy.empty() || host_.exists(copy); ++count) {
            copy = join_path(journal_.folder, fmt::format("backup-{}-{}", count, file_name(file)));
        }
        const Result<std::string> content = host_.read(file);
        if (content) {
            if (Result<Done> written = disk_.write(copy, *content); !written) {
                return written;
            }
        } else if (!content.not_found() && !(step.root && run(shell::root_copy_command(system_, file, copy)))) {
            return content.error();
        }
        journal_.backups.push_back(
            {{.file = file, .before = content.not_found() ? "" : copy, .as_root = step.root}, number});
    }
    return Done{};
}

bool Backups::note_change(shell::FileEdit& edit) const {
    const Result<std::string> now = host_.read(edit.file);
    if (now.not_found()) {
        return !edit.before.empty();
    }
    if (!now) {
        const std::string answer =
            edit.as_root ? run(shell::root_checksum_command(system_, edit.file)).value_or("") : "";
        constexpr std::size_t digits = 64;
        const std::vector<std::string_view> said = words(answer);
        const std::string_view* sum = find_first(said, [](std::string_view word) { return word.size() == digits; });
        edit.after = sum != nullptr ? *sum : "";
        return true;
    }
    edit.after = Checksum::of(Checksum::Kind::Sha256, *now);
    const Result<std::string> earlier = edit.before.empty() ? std::string() : host_.read(edit.before);
    // What only root may read must not reach the journal.
    edit.added_line = earlier && !edit.as_root ? added_line(*earlier, *now) : "";
    return edit.before.empty() || !earlier || *earlier != *now;
}

void Backups::after_step() {
    for (std::size_t index = journal_.backups.size(); index > first_; --index) {
        if (!note_change(journal_.backups[index - 1].edit)) {
            journal_.backups.erase(journal_.backups.begin() + static_cast<std::ptrdiff_t>(index - 1));
        }
    }
    first_ = journal_.backups.size();
}

} // namespace cudacheck
