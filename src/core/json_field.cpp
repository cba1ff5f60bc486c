#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/json.hpp"

#include <limits>

#include <fmt/core.h>

namespace cudacheck {
namespace {

/// The way from `node` down to `target`. Found only on failure, so that reading carries no paths along.
std::optional<std::string> place_of(const Json& node, const Json* target) {
    if (&node == target) {
        return "";
    }
    if (const auto* array = node.get_ptr<const JsonArray*>()) {
        for (std::size_t index = 0; index < array->size(); ++index) {
            if (const auto rest = place_of((*array)[index], target)) {
                return "[" + std::to_string(index) + "]" + *rest;
            }
        }
    } else if (const auto* object = node.get_ptr<const JsonObject*>()) {
        for (const auto& [key, member] : *object) {
            if (const auto rest = place_of(member, target)) {
                return "." + printable(key) + *rest;
            }
        }
    }
    return std::nullopt;
}

template <typename T>
const T& expect(const JsonField& field, const char* shape) {
    const T* value = field.json().get_ptr<const T*>();
    if (value == nullptr) {
        field.fail(fmt::format("expected {}", shape));
    }
    return *value;
}

template <typename T>
T expect_text_of(const JsonField& field, const char* shape) {
    auto value = T::parse(field.string());
    if (!value) {
        field.fail("'" + printable(field.string().substr(0, 60)) + "' is not " + shape);
    }
    return std::move(*value);
}

} // namespace

JsonField JsonField::operator[](std::string_view key) const {
    if (node_ == nullptr) {
        return *this;
    }
    if (present()) {
        expect<JsonObject>(*this, "an object");
    }
    JsonField member(root_, member_of(*node_, key));
    member.parent_ = node_;
    member.key_ = key;
    return member;
}

bool JsonField::present() const { return node_ != nullptr && !node_->is_null(); }

const Json& JsonField::json() const {
    if (node_ == nullptr) {
        fail("is missing");
    }
    return *node_;
}

const std::string& JsonField::string() const { return expect<std::string>(*this, "a string"); }

std::int64_t JsonField::integer() const { return expect<std::int64_t>(*this, "a whole number"); }

int JsonField::small_integer() const {
    const std::int64_t value = integer();
    if (value < std::numeric_limits<int>::min() || value > std::numeric_limits<int>::max()) {
        fail("the number is out of range");
    }
    return static_cast<int>(value);
}

bool JsonField::boolean() const { return expect<bool>(*this, "true or false"); }

Version JsonField::version() const { return expect_text_of<Version>(*this, "a version"); }

Constraint JsonField::constraint() const { return expect_text_of<Constraint>(*this, "a version constraint"); }

std::vector<JsonField> JsonField::items() const {
    std::vector<JsonField> fields;
    if (present()) {
        const auto& array = expect<JsonArray>(*this, "a list");
        fields.reserve(array.size());
        for (const Json& item : array) {
            fields.push_back({root_, &item});
        }
    }
    return fields;
}

std::vector<std::pair<std::string_view, JsonField>> JsonField::members() const {
    std::vector<std::pair<std::string_view, JsonField>> fields;
    if (present()) {
        for (const auto& [key, member] : expect<JsonObject>(*this, "an object")) {
            fields.emplace_back(key, JsonField(root_, &member));
        }
    }
    return fields;
}

std::vector<std::string> JsonField::strings() const { return list(&JsonField::string); }

void JsonField::fail(const std::string& problem) const {
    std::string place = place_of(*root_, node_ != nullptr ? node_ : parent_).value_or("");
    if (node_ == nullptr) {
        place += "." + std::string(key_);
    }
    place.erase(0, place.starts_with('.') ? 1 : 0);
    throw InputError(place.empty() ? problem : place + ": " + problem);
}

} // namespace cudacheck
