#include "cudacheck/model/framework.hpp"

#include "cudacheck/core/lists.hpp"

namespace cudacheck {

bool FrameworkRow::Distribution::matches(std::string_view package) const {
    if (!matches_package(name, package)) {
        return false;
    }
    const std::string_view digits = package.substr(name.size() - 1);
    return !is_pattern() || (!digits.empty() && is_digit(digits.front()) && !contains(digits, "-"));
}

Framework::Framework() {
    static const auto nameless = std::make_shared<const FrameworkRow>();
    row_ = nameless;
}

Framework::Framework(FrameworkRow row) : row_(std::make_shared<const FrameworkRow>(std::move(row))) {}

Framework Framework::unknown(const std::string& name) { return Framework({.name = name, .title = name}); }

bool Framework::has(Trait trait) const { return cudacheck::has(row_->traits, trait); }

const FrameworkRow::Distribution* Framework::distribution(std::string_view package) const {
    return find_first(row_->distributions, [&](const FrameworkRow::Distribution& one) { return one.matches(package); });
}

bool Framework::has_part(std::string_view package) const {
    return any_of(row_->parts, [&](const std::string& part) { return matches_package(part, package); });
}

bool matches_package(std::string_view name, std::string_view package) {
    return name.ends_with('*') ? package.starts_with(name.substr(0, name.size() - 1)) : package == name;
}

std::vector<std::string> names_of(const std::vector<Framework>& frameworks) {
    std::vector<std::string> names;
    for (const Framework& framework : frameworks) {
        names.push_back(framework.name());
    }
    return names;
}

} // namespace cudacheck
