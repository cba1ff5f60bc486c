#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/text.hpp"
#include "cudacheck/core/version.hpp"

#include <algorithm>

namespace cudacheck {
namespace {

using Operator = Constraint::Operator;

/// In the order of `Operator`, which puts ">=" before ">".
constexpr std::array<std::string_view, 6> symbols{"==", "!=", ">=", "<=", ">", "<"};

/// `~=2.4.1` is `>=2.4.1,==2.4`.
std::optional<Constraint> parse_compatible(std::string_view text) {
    const auto version = Version::parse(text);
    if (!version || version->size() < 2) {
        return std::nullopt;
    }
    return Constraint::at_least(*version).with(Constraint::exactly(version->prefix(version->size() - 1)));
}

std::optional<Constraint> parse_clause(std::string_view text) {
    if (text.starts_with("~=")) {
        return parse_compatible(text.substr(2));
    }
    Operator comparison = Operator::Equal;
    const auto symbol = std::find_if(symbols.begin(), symbols.end(), [&](auto s) { return text.starts_with(s); });
    if (symbol != symbols.end()) {
        comparison = static_cast<Operator>(symbol - symbols.begin());
        text.remove_prefix(symbol->size());
    }
    if (comparison == Operator::Equal && text.starts_with('=')) {
        text.remove_prefix(1);
    }
    if (text.ends_with(".*") || text.ends_with(".x")) {
        text.remove_suffix(2);
    }
    const auto version = Version::parse(text);
    return version ? std::optional(Constraint(comparison, *version)) : std::nullopt;
}

std::string written_clause(const Constraint::Clause& clause) {
    return std::string(symbols[static_cast<std::size_t>(clause.comparison)]) + clause.version.str();
}

bool holds(const Constraint::Clause& clause, const Version& version) {
    const bool within = version.starts_with(clause.version);
    switch (clause.comparison) {
    case Operator::Equal:
        return within;
    case Operator::NotEqual:
        return !within;
    case Operator::AtLeast:
        return within || version > clause.version;
    case Operator::AtMost:
        return within || version < clause.version;
    case Operator::Above:
        return !within && version > clause.version;
    case Operator::Below:
        return !within && version < clause.version;
    }
    return false;
}

/// pip reads a short version as exactly that release, where a clause means the whole series.
std::string pip_clause(const Constraint::Clause& clause) {
    const Version& version = clause.version;
    std::string written = written_clause(clause);
    if (version.size() >= 3 || version != version.series()) {
        return written;
    }
    const Version next =
        version.size() == 1 ? Version{version.major() + 1} : Version{version.major(), version.minor() + 1};
    switch (clause.comparison) {
    case Operator::Equal:
    case Operator::NotEqual:
        return written + ".*";
    case Operator::AtMost:
        return "<" + next.str();
    case Operator::Above:
        return ">=" + next.str();
    default:
        return written;
    }
}

Operator nearest_operator(Specifier::Kind kind) {
    constexpr std::array operators{Operator::Equal, Operator::NotEqual, Operator::AtLeast, Operator::AtMost,
                                   Operator::Above, Operator::Below,    Operator::AtLeast, Operator::Equal};
    return operators[static_cast<std::size_t>(kind)];
}

} // namespace

std::optional<Constraint> Constraint::parse(std::string_view text) {
    Constraint result;
    if (trim(text).empty()) {
        return result;
    }
    for (const std::string_view piece : split(text, ',')) {
        const auto clause = parse_clause(trim(piece));
        if (!clause) {
            return std::nullopt;
        }
        result = result.with(*clause);
    }
    return result;
}

std::optional<Constraint> Constraint::parse_pep440(std::string_view text) {
    Constraint result;
    for (const std::string_view piece : split(text, ',')) {
        if (auto specifier = Specifier::parse(piece)) {
            result.clauses_.push_back({nearest_operator(specifier->kind()), specifier->version()});
            result.specifiers_.push_back(std::move(specifier));
        } else if (!trim(piece).empty()) {
            return std::nullopt;
        }
    }
    return result;
}

bool Constraint::allows(const Version& version, std::optional<std::string_view> local) const {
    for (std::size_t index = 0; index < clauses_.size(); ++index) {
        if (!(specifiers_[index] ? specifiers_[index]->allows(version, local) : holds(clauses_[index], version))) {
            return false;
        }
    }
    return true;
}

bool Constraint::is_satisfiable() const {
    // If any version meets it, so does one at or next to a bound.
    return allows({0}) || std::any_of(clauses_.begin(), clauses_.end(), [&](const Clause& clause) {
               const Version& bound = clause.version;
               return allows(bound) || allows({bound.major(), bound.minor(), bound.patch() + 1}) ||
                      allows({bound.major(), bound.minor() + 1}) || allows({bound.major() + 1});
           });
}

Constraint Constraint::with(const Constraint& other) const {
    Constraint result = *this;
    append(result.clauses_, other.clauses_);
    append(result.specifiers_, other.specifiers_);
    return result;
}

std::string Constraint::str() const {
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < clauses_.size(); ++index) {
        parts.push_back(specifiers_[index] ? specifiers_[index]->str() : written_clause(clauses_[index]));
    }
    return join(parts, ",");
}

std::string Constraint::pep440_str() const {
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < clauses_.size(); ++index) {
        parts.push_back(specifiers_[index] ? specifiers_[index]->str() : pip_clause(clauses_[index]));
    }
    return join(parts, ",");
}

} // namespace cudacheck
