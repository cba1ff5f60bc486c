#include "cudacheck/model/request.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace cudacheck {
namespace {

Framework framework_named(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, Framework>, 7> aliases{{
        {"torch", Framework::Pytorch},
        {"tf", Framework::Tensorflow},
        {"tensorflow-gpu", Framework::Tensorflow},
        {"onnxruntime-gpu", Framework::Onnxruntime},
        {"paddlepaddle", Framework::Paddle},
        {"paddlepaddle-gpu", Framework::Paddle},
        {"flash-attention", Framework::FlashAttn},
    }};
    const std::string normal = normal_package_name(name);
    for (const auto& [alias, framework] : aliases) {
        if (alias == normal) {
            return framework;
        }
    }
    return require_name<Framework>("framework", normal);
}

} // namespace

FrameworkSpec FrameworkSpec::parse(std::string_view text) {
    text = trim(text);
    const std::size_t end = std::min(text.find_first_of("=<>!~: \t"), text.size());
    const Framework framework = framework_named(text.substr(0, end));
    const std::string_view rest = trim(text.substr(end));
    if (contains(rest, "+")) {
        throw InputError(fmt::format("'{}' names a build; give the release alone (plan chooses a build by --cuda)",
                                     printable(text)));
    }
    const auto constraint = Constraint::parse(rest.starts_with(':') ? ">=" + std::string(rest.substr(1)) : rest);
    if (!constraint) {
        throw InputError(fmt::format("'{}' is not a version constraint; write {}==2.4 or '{}>=2.4,<3'", printable(rest),
                                     name_of(framework), name_of(framework)));
    }
    return {framework, *constraint};
}

std::string FrameworkSpec::str() const { return std::string(name_of(framework)) + constraint.str(); }

const FrameworkSpec* Needs::find(Framework framework) const {
    return find_first(frameworks, [&](const FrameworkSpec& spec) { return spec.framework == framework; });
}

} // namespace cudacheck
