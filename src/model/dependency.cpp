#include "cudacheck/model/dependency.hpp"

#include <algorithm>

namespace cudacheck {
namespace {

bool is_name_character(char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; }

bool is_name_list(std::string_view text) {
    return std::all_of(text.begin(), text.end(), [](char c) { return is_name_character(c) || c == ','; });
}

} // namespace

bool is_package_name(std::string_view name) {
    return !name.empty() && name.front() != '-' &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == name.npos;
}

std::string normal_package_name(std::string_view name) {
    std::string result;
    for (const char c : trim(name)) {
        if (c != '-' && c != '_' && c != '.') {
            result += to_lower(c);
        } else if (!result.ends_with('-')) {
            result += '-';
        }
    }
    return result;
}

std::optional<Dependency> Dependency::parse(std::string_view text) {
    text = trim(before(text, ";"));
    const auto length =
        static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_name_character) - text.begin());
    if (length == 0 || !is_alphanumeric(text.front())) {
        return std::nullopt;
    }
    Dependency dependency{.name = normal_package_name(text.substr(0, length))};
    text = trim(text.substr(length));
    if (text.starts_with('[') && contains(text, "]")) {
        dependency.extras = replace_all(before(text.substr(1), "]"), " ", "");
        text = trim(*after(text, "]"));
    }
    if (text.starts_with('(') && text.ends_with(')')) {
        text = text.substr(1, text.size() - 2);
    }
    const auto constraint = Constraint::parse_pep440(text);
    if (!constraint || !is_name_list(dependency.extras)) {
        return std::nullopt;
    }
    dependency.constraint = *constraint;
    return dependency;
}

std::string Dependency::str() const {
    const std::string head = name + (extras.empty() ? "" : "[" + extras + "]");
    return head + (local.empty() ? constraint.pep440_str() : constraint.str() + "+" + local);
}

} // namespace cudacheck
