#include "detector/toolkit/toolchain_text.hpp"

#include "cudacheck/core/json.hpp"

#include <algorithm>

namespace cudacheck {
namespace {

std::optional<Version> version_after(std::string_view text, std::string_view marker) {
    return Version::parse_leading(after(text, marker).value_or(""));
}

/// The inclusive bounds that are left when a condition such as `X < 3 || X >= 21` refuses the rest.
void read_bounds(std::string_view condition, std::string_view macro, std::optional<int>& min, std::optional<int>& max) {
    for (auto rest = after(condition, macro); rest; rest = after(*rest, macro)) {
        const std::string_view comparison = trim(*rest);
        const bool or_equal = comparison.substr(std::min<std::size_t>(1, comparison.size())).starts_with('=');
        if (!comparison.starts_with('<') && !comparison.starts_with('>')) {
            continue;
        }
        const auto number = Version::parse_leading(comparison.substr(or_equal ? 2 : 1));
        if (number && comparison.starts_with('>')) {
            max = number->major() - (or_equal ? 1 : 0);
        } else if (number) {
            min = number->major() + (or_equal ? 1 : 0);
        }
    }
}

/// Whether the first statement from `index` on is an `#error` that contains `words`.
bool refuses_with(const std::vector<std::string_view>& all, std::size_t index, std::string_view words) {
    while (index < all.size() && trim(all[index]).empty()) {
        ++index;
    }
    return index < all.size() && trim(all[index]).starts_with("#error") && contains(all[index], words);
}

std::optional<int> defined_number(std::string_view text, std::string_view macro) {
    for (const std::string_view line : lines(text)) {
        const auto parts = words(after(line, "#define").value_or(""));
        if (parts.size() >= 2 && parts[0] == macro) {
            const auto number = Version::parse_leading(parts[1]);
            return number ? std::optional(number->major()) : std::nullopt;
        }
    }
    return std::nullopt;
}

/// Without what stands in parentheses, which is the packager's own text.
std::string without_parentheses(std::string_view text) {
    std::string result;
    int depth = 0;
    for (const char c : text) {
        depth += c == '(' ? 1 : 0;
        result += depth > 0 ? ' ' : c;
        depth -= c == ')' && depth > 0 ? 1 : 0;
    }
    return result;
}

} // namespace

std::optional<Version> parse_nvcc_version(std::string_view text) {
    const std::string_view line = before(after(text, "compilation tools, release").value_or(""), "\n");
    const auto release = Version::parse_leading(line);
    if (!release || release->size() < 2) {
        return std::nullopt;
    }
    const auto own = version_after(line, "V");
    return own && own->starts_with(*release) ? own : release;
}

std::optional<Version> parse_version_json(std::string_view text) {
    const auto document = parse_json(text);
    for (const std::string_view component : {"cuda_nvcc", "cuda"}) {
        const Json* entry = document ? member_of(*document, component) : nullptr;
        const Json* version = entry != nullptr ? member_of(*entry, "version") : nullptr;
        if (const auto* written = version != nullptr ? version->get_ptr<const std::string*>() : nullptr) {
            return Version::parse_leading(*written);
        }
    }
    return std::nullopt;
}

std::optional<Version> parse_version_txt(std::string_view text) { return version_after(text, "CUDA Version"); }

std::vector<ComputeCapability> parse_gpu_code_list(std::string_view text) {
    std::vector<ComputeCapability> targets;
    for (const std::string_view word : words(text)) {
        const auto target = word.starts_with("sm_") ? GpuTarget::parse(word) : std::nullopt;
        if (!target) {
            return {};
        }
        targets.push_back(target->capability);
    }
    std::sort(targets.begin(), targets.end());
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    return targets;
}

std::optional<CompilerLimits> parse_host_config(std::string_view text) {
    CompilerLimits limits;
    const auto all = lines(text);
    for (std::size_t index = 0; index < all.size(); ++index) {
        const std::string_view line = trim(all[index]);
        if (!line.starts_with("#if")) {
            continue;
        }
        // The message tells the ordinary compilers' gates from those of vendors' variants.
        if (refuses_with(all, index + 1, "unsupported GNU version")) {
            read_bounds(line, "__GNUC__", limits.gcc_min, limits.gcc_max);
        } else if (refuses_with(all, index + 1, "unsupported clang version")) {
            read_bounds(line, "__clang_major__", limits.clang_min, limits.clang_max);
        } else if (refuses_with(all, index + 1, "unsupported Microsoft Visual Studio version")) {
            read_bounds(line, "_MSC_VER", limits.msvc_min, limits.msvc_max);
        }
    }
    return limits.gcc_max || limits.clang_max || limits.msvc_max ? std::optional(limits) : std::nullopt;
}

std::optional<Compiler> parse_compiler_banner(std::string_view text) {
    if (const auto version = version_after(text, "clang version")) {
        return Compiler{.kind = CompilerKind::Clang, .version = version};
    }
    const std::string line = without_parentheses(before(trim(text), "\n"));
    const auto parts = words(line);
    const bool is_gcc = !parts.empty() && (contains(parts[0], "gcc") || contains(parts[0], "g++") ||
                                           contains(text, "Free Software Foundation"));
    for (std::size_t index = 1; is_gcc && index < parts.size(); ++index) {
        if (const auto version = Version::parse_leading(parts[index]); version && version->size() >= 2) {
            return Compiler{.kind = CompilerKind::Gcc, .version = version};
        }
    }
    return std::nullopt;
}

std::optional<Version> parse_cudnn_header(std::string_view text) {
    const auto major = defined_number(text, "CUDNN_MAJOR");
    const auto minor = defined_number(text, "CUDNN_MINOR");
    const auto patch = defined_number(text, "CUDNN_PATCHLEVEL");
    if (!major || !minor) {
        return std::nullopt;
    }
    return patch ? Version{*major, *minor, *patch} : Version{*major, *minor};
}

std::optional<Version> cudnn_version_from_number(std::int64_t number) {
    if (number < 1000 || number >= 1000000) {
        return std::nullopt;
    }
    const int value = static_cast<int>(number);
    const int per_major = value >= 10000 ? 10000 : 1000;
    return Version{value / per_major, value % per_major / 100, value % 100};
}

} // namespace cudacheck
