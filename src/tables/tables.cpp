#include "cudacheck/tables/tables.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/tables/toolkits.hpp"
#include "tables/embedded.hpp"

#include <fmt/core.h>

#include <mutex>

namespace cudacheck {
namespace {

/// Reads a table's document, and names the file in any error.
std::shared_ptr<const void> read_table(std::string_view file, std::string_view text,
                                       const std::function<std::shared_ptr<const void>(const JsonField&)>& read) {
    try {
        const Result<Json> document = parse_json(text);
        if (!document) {
            throw InputError(document.error().message);
        }
        const JsonField root(*document);
        if (const int format = root["format"].small_integer(); format != Tables::format) {
            throw InputError(fmt::format("has format {}, and this cudacheck reads format {}", format, Tables::format));
        }
        return read(root);
    } catch (const InputError& error) {
        throw InputError(fmt::format("table {}: {}", file, error.what()));
    }
}

} // namespace

struct Tables::State {
    struct Slot {
        std::string_view text;
        // One lock for each file, so that probes can parse different tables at once.
        std::mutex mutex;
        std::shared_ptr<const void> table;
    };

    Files overrides;
    std::map<std::string_view, Slot> slots;

    Slot& slot(std::string_view file) {
        const auto found = slots.find(file);
        if (found == slots.end()) {
            throw InputError(fmt::format("there is no table {}", file));
        }
        return found->second;
    }
};

Tables::Tables(Files overrides) : state_(std::make_unique<State>()) {
    state_->overrides = std::move(overrides);
    for (const EmbeddedFile& file : embedded_files()) {
        state_->slots[file.name].text = file.text;
    }
    for (const auto& [name, text] : state_->overrides) {
        state_->slots[name].text = text;
    }
}

Tables::Tables(Tables&& other) noexcept = default;
Tables& Tables::operator=(Tables&& other) noexcept = default;
Tables::~Tables() = default;

std::vector<std::string> Tables::file_names() {
    std::vector<std::string> names;
    for (const EmbeddedFile& file : embedded_files()) {
        names.emplace_back(file.name);
    }
    return names;
}

std::vector<std::string> Tables::files() const {
    std::vector<std::string> names;
    for (const auto& [name, slot] : state_->slots) {
        names.emplace_back(name);
    }
    return names;
}

std::string_view Tables::text(std::string_view file) const { return state_->slot(file).text; }

Date Tables::updated() const { return get<ToolkitTable>().updated; }

const void* Tables::parsed(std::string_view file, const Parser& parser) const {
    State::Slot& slot = state_->slot(file);
    const std::lock_guard lock(slot.mutex);
    if (!slot.table) {
        slot.table = read_table(file, slot.text, parser);
    }
    return slot.table.get();
}

} // namespace cudacheck
