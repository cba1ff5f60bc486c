#pragma once

#include "cudacheck/core/names.hpp"
#include "cudacheck/core/version.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace cudacheck {

/// A distribution's name as indexes compare it: lower case, with `-` for `_` and `.`.
std::string normal_package_name(std::string_view name);
/// Whether it holds only what such a name can.
bool is_package_name(std::string_view name);

/// A Python requirement: `jax[cuda12]==0.6.2`.
struct Dependency {
    /// Normalised.
    std::string name;
    Constraint constraint;
    /// Comma-separated.
    std::string extras;
    /// The `+local` tail that an exact version must have: "cu113".
    std::string local;

    /// With the meaning that PEP 440 gives it. Ignores an environment marker after `;`.
    static std::optional<Dependency> parse(std::string_view text);
    /// As pip takes it, with the same meaning: a short `==2.4` becomes `==2.4.*`. Not quoted for a shell.
    std::string str() const;
};

} // namespace cudacheck
