#pragma once

#include "cudacheck/core/date.hpp"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

class JsonField;

/// The files of `data/`, each parsed when it is first asked for. Safe to use from several threads.
///
/// A table is a type with `static constexpr std::string_view file` and `static T parse(const JsonField&)`.
/// Each file is an object with `format`, `updated` (a date) and `sources` (keys to public addresses).
class Tables {
public:
    /// The only `format` that this program reads.
    static constexpr int format = 1;
    /// File name to text.
    using Files = std::map<std::string, std::string, std::less<>>;

    /// The embedded tables, with `overrides` beside them, or in place of those of the same name.
    explicit Tables(Files overrides = {});
    Tables(Tables&& other) noexcept;
    Tables& operator=(Tables&& other) noexcept;
    ~Tables();

    /// Throws an `InputError` that names the file and the place if an override is malformed.
    template <typename Table>
    const Table& get() const {
        return get<Table>(Table::file, &Table::parse);
    }

    /// The same for a type of which there are several files.
    template <typename Table, typename Parse>
    const Table& get(std::string_view file, const Parse& parse) const {
        const Parser parser = [&](const JsonField& root) { return std::make_shared<Table>(parse(root)); };
        return *static_cast<const Table*>(parsed(file, parser));
    }

    /// Those of the embedded tables.
    static std::vector<std::string> file_names();
    /// Those, and the ones that the overrides add.
    std::vector<std::string> files() const;
    std::string_view text(std::string_view file) const;
    /// When the list of CUDA releases was last brought up to date.
    Date updated() const;

private:
    using Parser = std::function<std::shared_ptr<const void>(const JsonField&)>;
    const void* parsed(std::string_view file, const Parser& parser) const;

    struct State;
    std::unique_ptr<State> state_;
};

/// Parses every table and checks the references between them. Throws an `InputError` at the first fault.
void validate(const Tables& tables);

} // namespace cudacheck
