#pragma once

#include "cudacheck/app/context.hpp"
#include "cudacheck/matrix/rules/support.hpp"

#include <optional>
#include <string>
#include <variant>

namespace cudacheck {

/// In the user's own words. At most one of the first four may be given.
struct MatrixQuestion {
    std::optional<std::string> gpu;
    std::optional<std::string> driver;
    std::optional<std::string> cuda;
    std::optional<std::string> framework;
    std::optional<std::string> platform;
};

struct MatrixAnswer {
    Date tables_updated;
    Platform platform;
    std::variant<Catalogue, GpuSupport, DriverSupport, ToolkitSupport, FrameworkSupport> support;
};

/// "linux-x86_64"
std::string platform_name(Platform platform);
std::vector<std::string> platform_names();

/// Looks only at the tables. Throws an `InputError` for a value that names nothing in them.
MatrixAnswer ask_matrix(const Context& context, const MatrixQuestion& question);

} // namespace cudacheck
