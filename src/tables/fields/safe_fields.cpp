#include "tables/fields/safe_fields.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/text.hpp"
#include "cudacheck/model/dependency.hpp"

namespace cudacheck::safe_fields {
namespace {

/// A word that starts with a dash would be taken for an option.
std::vector<std::string> words_of(const JsonField& field, std::string_view punctuation, std::string_view expected) {
    const std::string text = text_of(field, punctuation, expected);
    std::vector<std::string> result;
    for (const std::string_view word : words(text)) {
        if (!is_alphanumeric(word.front()) && word.front() != '*') {
            field.fail("expected " + std::string(expected));
        }
        result.emplace_back(word);
    }
    return result;
}

std::string only_word(const std::vector<std::string>& words) { return words.empty() ? "" : words.front(); }

} // namespace

std::string text_of(const JsonField& field, std::string_view punctuation, std::string_view expected) {
    std::string text = field.text();
    if (!all_of(text, [&](char c) { return is_alphanumeric(c) || punctuation.find(c) != std::string_view::npos; })) {
        field.fail("expected " + std::string(expected));
    }
    return text;
}

std::string name(const JsonField& field) { return only_word(words_of(field, "._+-", "a plain name")); }

std::vector<std::string> names(const JsonField& field) { return words_of(field, "._+- ", "plain names"); }

std::string pattern(const JsonField& field) { return only_word(words_of(field, "._+-{}=:*", "a package name")); }

std::vector<std::string> patterns(const JsonField& field) { return words_of(field, "._+-{}=:* ", "package names"); }

std::string path(const JsonField& field) {
    std::string text = text_of(field, "._+-{}/", "an absolute path");
    if (field.present() && (!text.starts_with('/') || contains(text, ".."))) {
        field.fail("expected an absolute path");
    }
    return text;
}

std::string url(const JsonField& field) {
    std::string text = text_of(field, "._+-{}/:", "an https address");
    if (field.present() && !text.starts_with("https://")) {
        field.fail("expected an https address");
    }
    return text;
}

std::string checksum(const JsonField& field, std::size_t digits) {
    std::string text = field.text();
    const auto is_hex = [](char c) { return is_digit(c) || (c >= 'a' && c <= 'f'); };
    if (field.present() && (text.size() != digits || !all_of(text, is_hex))) {
        field.fail("expected " + std::to_string(digits) + " lower-case hex digits");
    }
    return text;
}

JsonField required(const JsonField& field) {
    if (trim(field.string()).empty()) {
        field.fail("must not be empty");
    }
    return field;
}

std::string package_pattern(const JsonField& field) {
    const std::string& text = field.string();
    const std::string_view stem = before(text, "*");
    if (!is_package_name(stem) || stem.size() + 1 < text.size()) {
        field.fail("expected a package's name in lower case, with hyphens and perhaps a final *");
    }
    return text;
}

std::string package_name(const JsonField& field) {
    if (!is_package_name(field.string())) {
        field.fail("expected lower-case letters, digits and hyphens");
    }
    return field.string();
}

} // namespace cudacheck::safe_fields
