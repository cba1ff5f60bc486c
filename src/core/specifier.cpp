#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/names.hpp"
#include "cudacheck/core/version.hpp"

namespace cudacheck {
namespace {

/// In the order of `Specifier::Kind`.
constexpr auto specifier_symbols = spelled("==", "!=", ">=", "<=", ">", "<", "~=", "===");

std::string_view symbol_of(Specifier::Kind kind) { return specifier_symbols[static_cast<std::size_t>(kind)]; }

bool is_local_tag(std::string_view tag) {
    return !tag.empty() && is_alphanumeric(tag.front()) && is_alphanumeric(tag.back()) &&
           all_of(tag, [](char c) { return is_alphanumeric(c) || c == '.' || c == '-' || c == '_'; });
}

/// In lower case, with dots between its segments, and numbers without leading zeros.
std::string normal_local_tag(std::string_view tag) {
    const std::string dotted = replace_all(replace_all(lowercase(tag), "-", "."), "_", ".");
    std::vector<std::string> segments;
    for (std::string_view segment : split(dotted, '.')) {
        while (segment.size() > 1 && segment.front() == '0' && all_of(segment, is_digit)) {
            segment.remove_prefix(1);
        }
        segments.emplace_back(segment);
    }
    return join(segments, ".");
}

/// PEP 440 reads "1.0-2" as 1.0.post2. Elsewhere a dash starts a system package's revision.
std::optional<Version> python_version_in(std::string_view text) {
    std::optional<Version> version = Version::parse(text);
    for (std::size_t dash = text.find('-'); !version && dash != std::string_view::npos;
         dash = text.find('-', dash + 1)) {
        if (dash + 1 < text.size() && is_digit(text[dash + 1])) {
            version = Version::parse(std::string(text.substr(0, dash)) + ".post" + std::string(text.substr(dash + 1)));
        }
    }
    return version;
}

} // namespace

std::optional<Specifier> Specifier::parse(std::string_view text) {
    text = trim(text);
    const auto* symbol = find_first(specifier_symbols, [&](std::string_view one) { return text.starts_with(one); });
    if (symbol == nullptr) {
        return std::nullopt;
    }
    Specifier result;
    result.kind_ = text.starts_with("===") ? Kind::Arbitrary : static_cast<Kind>(symbol - specifier_symbols.data());
    text = trim(text.substr(symbol_of(result.kind_).size()));
    result.text_ = std::string(symbol_of(result.kind_)).append(text);
    if (!all_of(text, [](char c) { return is_alphanumeric(c) || contains(".-_+!*", {&c, 1}); })) {
        return std::nullopt;
    }
    const bool is_series = text.ends_with(".*");
    const auto local = after(text, "+");
    const auto version = python_version_in(before(text.substr(0, text.size() - (is_series ? 2 : 0)), "+"));
    result.version_ = version.value_or(Version());
    if (result.kind_ == Kind::Arbitrary) {
        return result;
    }
    const bool is_match = result.kind_ == Kind::Equal || result.kind_ == Kind::NotEqual;
    if (!version || (is_series && (!is_match || version->has_tail())) ||
        (local && (!is_match || !is_local_tag(*local))) || (result.kind_ == Kind::Compatible && version->size() < 2)) {
        return std::nullopt;
    }
    return result;
}

bool Specifier::is_equal(const Version& version, std::optional<std::string_view> local) const {
    if (text_.ends_with(".*")) {
        return version.starts_with(version_);
    }
    const auto wanted = after(text_, "+");
    return version == version_ &&
           (!wanted || (local ? normal_local_tag(*local) == normal_local_tag(*wanted) : kind_ == Kind::Equal));
}

/// ">1.7" leaves out 1.7.post1, and ">1.7.post1" allows 1.7.post2.
bool Specifier::is_above(const Version& version) const {
    Version release = version;
    release.post_ = release.dev_ = std::nullopt;
    return version > version_ && release != version_;
}

/// "<1.7" leaves out 1.7rc1, and "<1.7rc2" allows it.
bool Specifier::is_below(const Version& version) const {
    Version earliest = version_;
    if (!earliest.is_prerelease()) {
        earliest.dev_ = 0;
    }
    return version < earliest;
}

bool Specifier::allows(const Version& version, std::optional<std::string_view> local) const {
    switch (kind_) {
    case Kind::Equal:
        return is_equal(version, local);
    case Kind::NotEqual:
        return !is_equal(version, local);
    case Kind::AtLeast:
        return version >= version_;
    case Kind::AtMost:
        return version <= version_;
    case Kind::Above:
        return is_above(version);
    case Kind::Below:
        return is_below(version);
    case Kind::Compatible:
        return version >= version_ && version.starts_with(version_.prefix(version_.size() - 1));
    case Kind::Arbitrary:
        break;
    }
    const std::string_view wanted = std::string_view(text_).substr(symbol_of(kind_).size());
    return iequals(before(wanted, "+"), version.str()) && (!local || iequals(after(wanted, "+").value_or(""), *local));
}

} // namespace cudacheck
