#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cudacheck {

/// Something about a machine that is present, absent, or (the default) not observed.
template <typename T>
class Fact {
public:
    Fact() = default;
    Fact(T value) : value_(std::move(value)) {}

    static Fact absent() {
        Fact fact;
        fact.absent_ = true;
        return fact;
    }
    static Fact unobserved(const std::string& reason) {
        Fact fact;
        fact.reason_ = reason;
        return fact;
    }

    bool is_present() const { return value_.has_value(); }
    bool is_absent() const { return absent_; }
    bool is_observed() const { return is_present() || absent_; }
    /// Present and equal: `secure_boot.is(false)` does not hold while the fact is unobserved.
    bool is(const T& value) const { return value_ == value; }

    T& operator*() { return value_.value(); }
    const T& operator*() const { return value_.value(); }
    T* operator->() { return &value_.value(); }
    const T* operator->() const { return &value_.value(); }
    const std::optional<T>& value() const { return value_; }
    /// Why it was not observed; empty when nothing looked for it.
    const std::string& reason() const { return reason_; }

private:
    std::optional<T> value_;
    bool absent_ = false;
    std::string reason_;
};

/// Things of one kind that were found. A missing one is absent only if the search was `complete`.
template <typename T>
struct Inventory {
    std::vector<T> items;
    bool complete = false;
    /// Why the search was not complete.
    std::string reason;

    bool is_known_empty() const { return complete && items.empty(); }
    auto begin() const { return items.begin(); }
    auto end() const { return items.end(); }
};

} // namespace cudacheck
