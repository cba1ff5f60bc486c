#include "cudacheck/core/json.hpp"

#include <iterator>
#include <limits>

namespace cudacheck {
namespace {

/// The library's own builder has no limit on depth, and for an ordered object takes time that grows with the square
/// of its members. Of two members with one name, `member_of` finds the first.
class LimitedBuilder final : public nlohmann::json_sax<Json> {
public:
    static constexpr std::size_t deepest = 64;

    std::string problem;

    Json document() { return std::move(values_.front()); }

    bool null() override { return add(Json()); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(number_integer_t value) override { return add(value); }
    bool number_unsigned(number_unsigned_t value) override {
        const bool fits = value <= static_cast<number_unsigned_t>(std::numeric_limits<std::int64_t>::max());
        return add(fits ? Json(static_cast<std::int64_t>(value)) : Json(static_cast<double>(value)));
    }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
    bool string(string_t& value) override { return add(value); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open(); }
    bool start_array(std::size_t /*size*/) override { return open(); }

    bool key(string_t& name) override {
        keys_.push_back(name);
        return true;
    }

    bool end_object() override {
        JsonObject members;
        const std::size_t count = values_.size() - starts_.back();
        members.reserve(count);
        for (std::size_t left = count; left > 0; --left) {
            members.emplace_back(std::move(keys_[keys_.size() - left]), std::move(values_[values_.size() - left]));
        }
        keys_.resize(keys_.size() - count);
        return close(std::move(members));
    }

    bool end_array() override {
        const auto first = values_.begin() + static_cast<std::ptrdiff_t>(starts_.back());
        return close(JsonArray(std::make_move_iterator(first), std::make_move_iterator(values_.end())));
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
        // The library's own tag in front, and its quote of the input behind, tell a user nothing.
        const std::string_view message = after(error.what(), "] ").value_or(error.what());
        problem = printable(replace_all(before(message, "; last read"), "parse error at ", "not valid JSON at "));
        return false;
    }

private:
    bool add(Json value) {
        values_.push_back(std::move(value));
        return true;
    }

    bool open() {
        if (starts_.size() == deepest) {
            problem = "JSON nested more than " + std::to_string(deepest) + " levels deep";
            return false;
        }
        starts_.push_back(values_.size());
        return true;
    }

    bool close(Json container) {
        values_.resize(starts_.back());
        starts_.pop_back();
        return add(std::move(container));
    }

    // The keys and values of the containers that are open, and where each one's values start.
    std::vector<std::string> keys_;
    JsonArray values_;
    std::vector<std::size_t> starts_;
};

} // namespace

Result<Json> parse_json(std::string_view text, JsonComments comments) {
    LimitedBuilder builder;
    if (!Json::sax_parse(text.begin(), text.end(), &builder, Json::input_format_t::json, true,
                         comments == JsonComments::Allow)) {
        return Error{builder.problem};
    }
    return builder.document();
}

std::string dump(const Json& value, std::optional<int> indent) {
    return value.dump(indent.value_or(-1), ' ', false, Json::error_handler_t::replace);
}

const Json* member_of(const Json& value, std::string_view key) {
    const auto found = value.find(key);
    return found == value.end() ? nullptr : &*found;
}

void to_json(Json& json, const Version& version) { json = version.str(); }

} // namespace cudacheck
