#include "cudacheck/core/version.hpp"

#include "cudacheck/core/text.hpp"

#include <algorithm>
#include <tuple>

namespace cudacheck {
namespace {

constexpr std::size_t most_digits = 9;

std::size_t count_digits(std::string_view text) {
    return static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_digit) - text.begin());
}

std::string_view without_separator(std::string_view text) {
    return text.substr(text.starts_with('.') || text.starts_with('-') || text.starts_with('_') ? 1 : 0);
}

/// Takes a piece such as ".post1" or "rc" off the front of `tail`, and gives its number.
std::optional<std::int64_t> take_piece(std::string_view& tail, std::initializer_list<std::string_view> names) {
    std::string_view rest = without_separator(tail);
    const auto name = std::find_if(names.begin(), names.end(),
                                   [&](std::string_view one) { return iequals(rest.substr(0, one.size()), one); });
    if (name == names.end()) {
        return std::nullopt;
    }
    rest = without_separator(rest.substr(name->size()));
    const std::size_t digits = count_digits(rest);
    const auto number = digits == 0 ? 0 : parse_integer(rest.substr(0, digits));
    if (number) {
        tail = rest.substr(digits);
    }
    return number;
}

} // namespace

Version::Version(std::initializer_list<int> parts) {
    for (const int number : parts) {
        text_ += (size_ == 0 ? "" : ".") + std::to_string(number);
        parts_.at(size_++) = number;
    }
}

std::optional<Version> Version::parse_leading(std::string_view text) {
    text = trim(text);
    Version version;
    std::size_t end = 0;
    for (std::size_t start = 0; version.size_ < version.parts_.size(); start = end + 1) {
        const std::string_view digits = text.substr(start, count_digits(text.substr(start)));
        if (digits.size() > most_digits) {
            return std::nullopt;
        }
        if (digits.empty()) {
            break;
        }
        for (const char digit : digits) {
            version.parts_[version.size_] = (version.parts_[version.size_] * 10) + (digit - '0');
        }
        ++version.size_;
        end = start + digits.size();
        if (end == text.size() || text[end] != '.') {
            break;
        }
    }
    if (version.size_ == 0) {
        return std::nullopt;
    }
    version.text_ = text.substr(0, end);
    return version;
}

std::optional<Version> Version::parse(std::string_view text) {
    text = before(trim(text), "+");
    if (text.starts_with('v') || text.starts_with('V')) {
        text.remove_prefix(1);
    }
    const std::size_t digits = count_digits(text);
    const bool has_epoch = digits > 0 && digits <= most_digits && text.substr(digits).starts_with('!');
    const std::string_view release = text.substr(has_epoch ? digits + 1 : 0);
    std::optional<Version> version = count_digits(release) == 0 ? std::nullopt : parse_leading(release);
    if (!version || !version->read_tail(release.substr(version->text_.size()))) {
        return std::nullopt;
    }
    version->epoch_ = has_epoch ? static_cast<int>(parse_integer(text.substr(0, digits)).value_or(0)) : 0;
    version->text_ = text;
    return version;
}

bool Version::read_tail(std::string_view tail) {
    const auto take_stage = [&](Stage stage, std::initializer_list<std::string_view> names) {
        if (const auto number = stage_ == Stage::Final ? take_piece(tail, names) : std::nullopt) {
            stage_ = stage;
            stage_number_ = *number;
        }
    };
    take_stage(Stage::Alpha, {"alpha", "a"});
    take_stage(Stage::Beta, {"beta", "b"});
    take_stage(Stage::Candidate, {"rc", "c", "preview", "pre"});
    post_ = take_piece(tail, {"post", "rev", "r"});
    dev_ = take_piece(tail, {"dev"});
    return tail.empty();
}

Version Version::prefix(std::size_t count) const {
    Version result;
    result.epoch_ = epoch_;
    std::size_t end = text_.find('!') + 1;
    for (; result.size_ < std::min(count, size_); ++result.size_) {
        result.parts_[result.size_] = parts_[result.size_];
        end += result.size_ == 0 ? 0 : 1;
        end += count_digits(std::string_view(text_).substr(end));
    }
    result.text_ = text_.substr(0, end);
    return result;
}

bool Version::starts_with(const Version& other) const {
    if (other.has_tail()) {
        return *this == other;
    }
    return epoch_ == other.epoch_ &&
           std::equal(other.parts_.begin(), other.parts_.begin() + other.size_, parts_.begin());
}

std::strong_ordering Version::operator<=>(const Version& other) const {
    if (const auto order = std::tie(epoch_, parts_) <=> std::tie(other.epoch_, other.parts_);
        order != std::strong_ordering::equal) {
        return order;
    }
    const auto tail = [](const Version& one) {
        // 1.0.dev1 comes before 1.0a1.
        const bool is_first = one.stage_ == Stage::Final && !one.post_ && one.dev_;
        return std::tuple(!is_first, one.stage_, one.stage_number_, one.post_.value_or(-1), !one.dev_,
                          one.dev_.value_or(0));
    };
    return tail(*this) <=> tail(other);
}

} // namespace cudacheck
