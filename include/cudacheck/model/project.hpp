#pragma once

#include "cudacheck/model/dependency.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// What a project's own file asks of one package.
struct ProjectRequirement {
    enum class Section { Main, Extra, Group };

    /// Under pip's name for the package.
    Dependency dependency;
    int line = 0;
    Section section = Section::Main;
    /// The name of its extra or group.
    std::string group;
    /// It asks for a conda package without CUDA.
    bool is_cpu_only = false;
    /// It names the index that the package comes from.
    bool has_source = false;
    /// The line of an entry or source that holds only on some platforms or with some extras. 0 if it has none.
    int conditional_line = 0;

    /// Whether some release meets both.
    bool allows(const Dependency& wanted) const;
};

/// The `pyproject.toml` or `pixi.toml` from which uv, poetry or pixi fills an environment.
struct Manifest {
    std::string path;
    /// pixi's name for the environment.
    std::string environment;
    /// On the packages that bear on CUDA.
    std::vector<ProjectRequirement> requirements;
    /// It has a `[tool.uv]` heading, and `override-dependencies` below that.
    bool has_uv_table = false;
    bool has_overrides = false;
    /// Where it stops being TOML, so that nothing is known of it. 0 if it is sound.
    int broken_line = 0;

    /// Null when it does not name the package.
    const ProjectRequirement* find(std::string_view package) const;
    /// The first of its requirements that rules `wanted` out. Null when none does.
    const ProjectRequirement* obstacle_to(const Dependency& wanted) const;
};

constexpr auto spellings(ProjectRequirement::Section /*tag*/) { return spelled("main", "extra", "group"); }

} // namespace cudacheck
