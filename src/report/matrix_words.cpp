#include "report/matrix_words.hpp"

#include "cudacheck/core/lists.hpp"

namespace cudacheck::matrix_words {
namespace {

std::string numbered(std::string_view prefix, std::optional<int> number) {
    return number ? std::string(prefix) + std::to_string(*number) : "";
}

} // namespace

std::string text_of(const std::optional<Version>& version, const std::string& otherwise) {
    return version ? version->str() : otherwise;
}

std::string span(const std::string& first, const std::string& last, const std::string& neither) {
    if (first.empty()) {
        return last.empty() ? neither : "up to " + last;
    }
    if (last.empty()) {
        return "from " + first;
    }
    return first == last ? first : first + " to " + last;
}

std::string toolkits_of(const Architecture& architecture) {
    return span(text_of(architecture.first_toolkit), text_of(architecture.last_toolkit));
}

std::string drivers_of(const Architecture& architecture) {
    if (architecture.tegra) {
        return "comes with JetPack";
    }
    return span(numbered("R", architecture.first_driver_branch), numbered("R", architecture.last_driver_branch));
}

std::string cudnns_of(const Architecture& architecture) {
    const std::string last = architecture.last_cudnn ? architecture.last_cudnn->prefix(3).str() : "";
    return span(text_of(architecture.first_cudnn), last, architecture.last_toolkit ? "none known" : "up to the newest");
}

std::string capability_span(const Architectures& architectures) {
    if (architectures.empty()) {
        return "not known";
    }
    return span(architectures.front()->capability.str(), architectures.back()->capability.str());
}

std::string generations(const Architectures& architectures) {
    std::vector<std::string> names;
    for (const Architecture* architecture : architectures) {
        add_once(names, architecture->name);
    }
    for (std::string& name : names) {
        std::vector<std::string> capabilities;
        for (const Architecture* architecture : architectures) {
            if (architecture->name == name) {
                capabilities.push_back(architecture->capability.str());
            }
        }
        name += " (" + join(capabilities, ", ") + ")";
    }
    return names.empty() ? "not known" : join(names, ", ");
}

std::string range_of(const Constraint& constraint) {
    using Operator = Constraint::Operator;
    std::string first;
    std::string last;
    for (const Constraint::Clause& clause : constraint.clauses()) {
        const Operator comparison = clause.comparison;
        if (comparison != Operator::Equal && comparison != Operator::AtLeast && comparison != Operator::AtMost) {
            return constraint.str();
        }
        first = comparison == Operator::AtMost ? first : clause.version.str();
        last = comparison == Operator::AtLeast ? last : clause.version.str();
    }
    return span(first, last, "-");
}

std::string compilers_of(const CompilerLimits& limits, OsFamily os) {
    if (os == OsFamily::Windows) {
        return "MSVC " + span(numbered("_MSC_VER ", limits.msvc_min), numbered("", limits.msvc_max));
    }
    return "GCC " + span(numbered("", limits.gcc_min), numbered("", limits.gcc_max)) + ", Clang " +
           span(numbered("", limits.clang_min), numbered("", limits.clang_max));
}

} // namespace cudacheck::matrix_words
