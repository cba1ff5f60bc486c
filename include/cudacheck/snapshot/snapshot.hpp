#pragma once

#include "cudacheck/core/date.hpp"
#include "cudacheck/core/json_fwd.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/model/machine.hpp"
#include "cudacheck/tables/tables.hpp"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace cudacheck {

/// Every fact of a machine, as a snapshot's member `machine` holds them.
Json facts_json(const Machine& machine);
/// The whole snapshot. It does not redact.
Json snapshot_json(const Machine& machine, Date taken);
/// The error names the place of what is wrong.
Result<Machine> parse_snapshot(std::string_view json, const Tables& tables);

struct EmbeddedSnapshot {
    Machine machine;
    /// The lines before and after it.
    std::string other_text;
};

/// The one snapshot in a file's bytes, or nothing if they are other text. Throws an `InputError` that starts with
/// `name` for a snapshot that is broken, or for several.
std::optional<EmbeddedSnapshot> snapshot_in(std::string_view bytes, const std::string& name, const Tables& tables);

/// Throws an `InputError` with the place if the bytes are meant as JSON and are not. A log of one JSON value a line
/// passes.
void refuse_broken_json(std::string_view bytes, const std::string& name);

/// Finds the snapshots in UTF-8 text, which may come in pieces: indented or one a line, in a list, amid prose, or
/// behind the labels of `srun --label` and `pdsh`, whose lines may be mixed.
class SnapshotScanner {
public:
    struct Found {
        /// Empty without one.
        std::string label;
        /// Where it starts.
        std::size_t line = 0;
        Result<Machine> machine;
    };

    /// `pass` is given each line that is no part of a JSON object.
    SnapshotScanner(const Tables& tables, std::function<void(Found)> take,
                    std::function<void(std::string_view)> pass = {})
        : tables_(tables), take_(std::move(take)), pass_(std::move(pass)) {}
    void feed(std::string_view text);
    /// Also reports each label that gave other text and no snapshot, such as a node where the command failed.
    void finish();

private:
    /// The lines of one label.
    struct Channel {
        std::string document;
        std::size_t first_line = 0;
        int depth = 0;
        bool in_string = false;
        bool escaped = false;
        bool gave_any = false;
        /// The first line outside a document.
        std::string stray;
    };

    void read_line(std::string_view line);
    /// Adds text up to the end of the open document, and gives what follows it.
    std::string_view extend(const std::string& label, Channel& channel, std::string_view text);
    void close(const std::string& label, Channel& channel);

    const Tables& tables_;
    std::function<void(Found)> take_;
    std::function<void(std::string_view)> pass_;
    std::map<std::string, Channel> channels_;
    std::string partial_line_;
    std::size_t line_ = 0;
};

} // namespace cudacheck
