#include "cudacheck/model/request.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace cudacheck {
namespace {

Framework framework_named(std::string_view name, const std::vector<Framework>& known) {
    const std::string normal = normal_package_name(name);
    const Framework* found =
        find_first(known, [&](const Framework& one) { return one.name() == normal || has(one.row().aliases, normal); });
    if (found == nullptr) {
        reject_name("framework", normal, names_of(known));
    }
    return *found;
}

} // namespace

FrameworkSpec FrameworkSpec::parse(std::string_view text, const std::vector<Framework>& known) {
    text = trim(text);
    const std::size_t end = std::min(text.find_first_of("=<>!~: \t"), text.size());
    const Framework framework = framework_named(text.substr(0, end), known);
    const std::string_view rest = trim(text.substr(end));
    if (contains(rest, "+")) {
        throw InputError(fmt::format("'{}' names a build; give the release alone (plan chooses a build by --cuda)",
                                     printable(text)));
    }
    const auto constraint = Constraint::parse(rest.starts_with(':') ? ">=" + std::string(rest.substr(1)) : rest);
    if (!constraint) {
        throw InputError(fmt::format("'{}' is not a version constraint; write {}==2.4 or '{}>=2.4,<3'", printable(rest),
                                     framework.name(), framework.name()));
    }
    return {framework, *constraint};
}

std::string FrameworkSpec::str() const { return framework.name() + constraint.str(); }

const FrameworkSpec* Needs::find(const Framework& framework) const {
    return find_first(frameworks, [&](const FrameworkSpec& spec) { return spec.framework == framework; });
}

} // namespace cudacheck
