#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Older glibc defines these as macros.
#undef major
#undef minor

namespace cudacheck {

/// Dotted numbers, with Python's epoch and tails, in the order of PEP 440. Missing parts compare as 0.
class Version {
public:
    Version() = default;
    Version(std::initializer_list<int> parts);

    /// The whole of `text`: "580.95.05", "v12.4", "2.8.3.post1", "2.6.0a0+git1f2e". A `+local` tail is dropped.
    static std::optional<Version> parse(std::string_view text);
    /// The dotted numbers that `text` starts with, spaces aside: "12.4, V12.4.99" gives 12.4.
    static std::optional<Version> parse_leading(std::string_view text);

    int part(std::size_t index) const { return index < size_ ? parts_[index] : 0; }
    int major() const { return part(0); }
    int minor() const { return part(1); }
    int patch() const { return part(2); }
    std::size_t size() const { return size_; }
    bool is_prerelease() const { return stage_ != Stage::Final || dev_; }

    /// At most the first `count` parts.
    Version prefix(std::size_t count) const;
    /// Major and minor.
    Version series() const { return prefix(2); }
    bool starts_with(const Version& other) const;
    /// As it was written, leading zeros included.
    const std::string& str() const { return text_; }

    std::strong_ordering operator<=>(const Version& other) const;
    bool operator==(const Version& other) const { return (*this <=> other) == std::strong_ordering::equal; }

private:
    friend class Specifier;
    enum class Stage { Alpha, Beta, Candidate, Final };

    bool read_tail(std::string_view tail);
    bool has_tail() const { return is_prerelease() || post_; }

    std::array<int, 5> parts_{};
    std::size_t size_ = 0;
    int epoch_ = 0;
    Stage stage_ = Stage::Final;
    std::int64_t stage_number_ = 0;
    std::optional<std::int64_t> post_;
    std::optional<std::int64_t> dev_;
    std::string text_;
};

/// One comparison of a Python requirement, with the meaning that PEP 440 gives it: "==2.4" does not allow 2.4.1, and
/// ">2.4" does. Pre-releases count as any other version, as they do for `pip check`.
class Specifier {
public:
    enum class Kind { Equal, NotEqual, AtLeast, AtMost, Above, Below, Compatible, Arbitrary };

    static std::optional<Specifier> parse(std::string_view text);
    /// `local` is what follows the version's `+`. Where that is not known, it rules nothing out.
    bool allows(const Version& version, std::optional<std::string_view> local) const;
    Kind kind() const { return kind_; }
    /// Empty for a `===` that names no version.
    const Version& version() const { return version_; }
    /// As it was written, without spaces.
    const std::string& str() const { return text_; }

private:
    bool is_equal(const Version& version, std::optional<std::string_view> local) const;
    bool is_above(const Version& version) const;
    bool is_below(const Version& version) const;

    Kind kind_ = Kind::Equal;
    Version version_;
    std::string text_;
};

/// Comparisons that must all hold, as pip writes them: ">=0.5,<0.7". The empty constraint allows everything.
/// In what users and the tables write, a short version stands for its whole series in `==`, `!=`, `<=` and `>`:
/// "==2.4" and "<=2.4" allow 2.4.1. What a package requires is made of `Specifier`s instead.
class Constraint {
public:
    enum class Operator { Equal, NotEqual, AtLeast, AtMost, Above, Below };
    struct Clause {
        Operator comparison;
        Version version;
    };

    Constraint() = default;
    Constraint(Operator comparison, const Version& version) : clauses_{{comparison, version}}, specifiers_(1) {}
    static Constraint exactly(const Version& version) { return {Operator::Equal, version}; }
    static Constraint at_least(const Version& version) { return {Operator::AtLeast, version}; }
    /// Also takes a bare version (as `==`), `==2.4.*` and `~=2.4`.
    static std::optional<Constraint> parse(std::string_view text);
    /// A list of `Specifier`s.
    static std::optional<Constraint> parse_pep440(std::string_view text);

    /// `local` is what follows the version's `+`, where that is known.
    bool allows(const Version& version, std::optional<std::string_view> local = std::nullopt) const;
    bool empty() const { return clauses_.empty(); }
    /// Whether any version meets it.
    bool is_satisfiable() const;
    /// Both constraints at once.
    Constraint with(const Constraint& other) const;
    /// Its bounds, among which a `~=` is its lower one. Only `allows` decides.
    const std::vector<Clause>& clauses() const { return clauses_; }
    std::string str() const;
    /// As pip takes it, with the same meaning: the series "==2.4" becomes "==2.4.*".
    std::string pep440_str() const;

private:
    std::vector<Clause> clauses_;
    /// For each clause, the specifier that it was made from, if any.
    std::vector<std::optional<Specifier>> specifiers_;
};

} // namespace cudacheck
