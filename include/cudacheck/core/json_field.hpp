#pragma once

#include "cudacheck/core/json_fwd.hpp"
#include "cudacheck/core/names.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/core/version.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cudacheck {

/// Typed reading of a document. A value of the wrong shape throws an `InputError` that names its place.
/// The document and every key given to `operator[]` must outlive the field.
class JsonField {
public:
    explicit JsonField(const Json& document) : root_(&document), node_(&document) {}

    /// A member that is missing, or whose parent is, gives a field that is not `present()`.
    JsonField operator[](std::string_view key) const;
    /// Neither missing nor null.
    bool present() const;
    const Json& json() const;

    const std::string& string() const;
    std::int64_t integer() const;
    int small_integer() const;
    bool boolean() const;
    Version version() const;
    Constraint constraint() const;

    template <NamedEnum E>
    E named() const {
        if (const auto value = from_name<E>(string())) {
            return *value;
        }
        fail("expected one of " + join(names_of<E>(), ", "));
    }

    // These give an empty or false value when the field is not present.
    std::string text() const { return present() ? string() : std::string(); }
    bool flag() const { return present() && boolean(); }
    std::vector<JsonField> items() const;
    std::vector<std::pair<std::string_view, JsonField>> members() const;
    std::vector<std::string> strings() const;

    /// `field.optional(&JsonField::version)`
    template <typename Read>
    auto optional(const Read& read) const
        -> std::optional<std::decay_t<std::invoke_result_t<const Read&, const JsonField&>>> {
        if (!present()) {
            return std::nullopt;
        }
        return std::invoke(read, *this);
    }
    /// `field.list(&JsonField::version)`
    template <typename Read>
    auto list(const Read& read) const {
        std::vector<std::decay_t<std::invoke_result_t<const Read&, const JsonField&>>> values;
        for (const JsonField& item : items()) {
            values.push_back(std::invoke(read, item));
        }
        return values;
    }

    /// Throws an `InputError` such as "releases[3].version: `problem`".
    [[noreturn]] void fail(const std::string& problem) const;

private:
    JsonField(const Json* root, const Json* node) : root_(root), node_(node) {}

    const Json* root_;
    const Json* node_;
    // Where a missing member was looked for.
    const Json* parent_ = nullptr;
    std::string_view key_;
};

} // namespace cudacheck
