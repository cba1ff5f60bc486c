#include "cudacheck/tables/visual_studio.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "detector/windows/places.hpp"
#include "detector/windows/probes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cudacheck::windows {
namespace {

std::string member_text(const Json& object, std::string_view key) {
    const Json* member = member_of(object, key);
    const std::string* text = member != nullptr ? member->get_ptr<const std::string*>() : nullptr;
    return text != nullptr ? *text : "";
}

/// The same installer also keeps products that can have no compiler, such as SQL Server Management Studio.
bool can_compile(const std::string& product) {
    const std::string_view edition = after(product, "Microsoft.VisualStudio.Product.").value_or(product);
    return has(spelled("", "Community", "Professional", "Enterprise", "BuildTools", "WDExpress"), edition);
}

Result<std::vector<VisualStudio>> ask_vswhere(const ProbeInput& input, const std::string& vswhere) {
    // Without `-products *` it leaves the Build Tools out, and without `-all` whatever awaits a restart.
    const ProcessResult answer =
        input.host.run({.arguments = {vswhere, "-all", "-prerelease", "-products", "*", "-format", "json", "-utf8"},
                        .timeout_seconds = input.options.timeout_seconds});
    if (!answer.succeeded()) {
        return Error{"vswhere " + answer.problem()};
    }
    const Result<Json> document = parse_json(answer.out);
    const JsonArray* instances = document ? document->get_ptr<const JsonArray*>() : nullptr;
    if (instances == nullptr) {
        return Error{"vswhere printed no list"};
    }
    std::vector<VisualStudio> studios;
    for (const Json& instance : *instances) {
        const std::string path = member_text(instance, "installationPath");
        const std::string name = printable(member_text(instance, "displayName"));
        const auto version = Version::parse(member_text(instance, "installationVersion"));
        const std::string product = member_text(instance, "productId");
        if (version && is_windows_path(path) && can_compile(product)) {
            studios.push_back({.name = name.empty() ? "Visual Studio " + version->series().str() : name,
                               .version = *version,
                               .path = path,
                               .is_build_tools = product.ends_with("BuildTools")});
        }
    }
    return studios;
}

std::vector<VisualStudio> studios_in_default_folders(const ProbeInput& input) {
    const Host& host = input.host;
    std::vector<VisualStudio> studios;
    for (const VisualStudioRelease& release : input.tables.get<VisualStudioTable>().releases) {
        for (const std::string& programs : {program_files(host), program_files_x86(host)}) {
            for (const std::string& path :
                 host.children(join_path(programs, "Microsoft Visual Studio/" + release.folder))) {
                if (host.is_folder(join_path(path, "VC/Tools/MSVC"))) {
                    studios.push_back({.name = fmt::format("Visual Studio {} {}", file_name(path), release.year),
                                       .version = {release.major},
                                       .path = path,
                                       .is_build_tools = iequals(file_name(path), "BuildTools")});
                }
            }
        }
    }
    return studios;
}

Inventory<VisualStudio> find_studios(const ProbeInput& input) {
    const std::string installed =
        join_path(program_files_x86(input.host), "Microsoft Visual Studio/Installer/vswhere.exe");
    const auto vswhere = input.host.is_file(installed) ? installed : input.host.which("vswhere");
    if (!vswhere) {
        // Every release since 2017 installs vswhere.
        return {studios_in_default_folders(input), true};
    }
    const auto listed = ask_vswhere(input, *vswhere);
    if (!listed) {
        return {studios_in_default_folders(input), false, listed.error().message};
    }
    return {*listed, true};
}

/// Newest first. An update leaves the folders of old toolsets behind, without their compilers.
std::vector<Compiler> toolsets_of(const Host& host, const VisualStudio& studio) {
    std::vector<const char*> programs{"bin/Hostx64/x64/cl.exe", "bin/Hostx86/x64/cl.exe"};
    if (host.identity().arch == CpuArch::Aarch64) {
        programs.insert(programs.begin(), "bin/Hostarm64/arm64/cl.exe");
    }
    std::vector<Compiler> toolsets;
    for (const std::string& folder : host.children(join_path(studio.path, "VC/Tools/MSVC"))) {
        const auto version = Version::parse(file_name(folder));
        const auto* program = find_first(programs, [&](const char* cl) { return host.is_file(join_path(folder, cl)); });
        if (version && program != nullptr) {
            toolsets.push_back({.kind = CompilerKind::Msvc, .version = version, .path = join_path(folder, *program)});
        }
    }
    std::sort(toolsets.begin(), toolsets.end(),
              [](const Compiler& left, const Compiler& right) { return left.version > right.version; });
    return toolsets;
}

std::optional<Version> default_toolset(const Host& host, const VisualStudio& studio,
                                       const std::vector<Compiler>& toolsets) {
    const std::string file = join_path(studio.path, "VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt");
    auto named = Version::parse_leading(host.read(file).value_or(""));
    if (any_of(toolsets, [&](const Compiler& toolset) { return toolset.version == named; })) {
        return named;
    }
    return toolsets.empty() ? std::nullopt : toolsets.front().version;
}

void read_msbuild(const Host& host, VisualStudio& studio) {
    if (!host.is_folder(studio.msbuild_targets())) {
        return;
    }
    studio.build_customizations = join_path(studio.msbuild_targets(), "BuildCustomizations");
    const auto names = host.list(studio.build_customizations);
    studio.cuda_integrations.complete = names || names.not_found();
    if (!studio.cuda_integrations.complete) {
        studio.cuda_integrations.reason = names.error().message;
    }
    for (const std::string& name : names.value_or({})) {
        const std::string lower = lowercase(name);
        const auto cuda = Version::parse(before(after(lower, "cuda ").value_or(""), ".props"));
        if (cuda && host.is_file(join_path(studio.build_customizations, "CUDA " + cuda->str() + ".targets"))) {
            studio.cuda_integrations.items.push_back(*cuda);
        }
    }
}

/// The banner is translated, but for its number: compiler 19.35.32215 is of toolset 14.35.
std::optional<Version> toolset_from_banner(const ProbeInput& input, const std::string& cl) {
    const ProcessResult answer = input.host.run({.arguments = {cl}, .timeout_seconds = input.options.timeout_seconds});
    const std::string banner = answer.err + answer.out;
    const auto rest = after(banner, "19.");
    const auto numbers = rest ? Version::parse_leading(*rest) : std::nullopt;
    if (!numbers || numbers->size() < 2 || !contains(banner, "Microsoft")) {
        return std::nullopt;
    }
    return Version{14, numbers->major()};
}

/// The `cl.exe` that nvcc would call from this terminal.
std::optional<Compiler> chosen_msvc(const ProbeInput& input) {
    const Host& host = input.host;
    Compiler compiler{.kind = CompilerKind::Msvc, .path = host.which("cl").value_or(""), .is_default = true};
    if (const std::string named = host.variable("NVCC_CCBIN").value_or(""); !named.empty()) {
        if (std::string path = host.is_folder(named) ? join_path(named, "cl.exe") : named; host.is_file(path)) {
            compiler.path = std::move(path);
            compiler.chosen_by = "NVCC_CCBIN";
        }
    }
    if (compiler.path.empty()) {
        return std::nullopt;
    }
    compiler.path = normal_path(compiler.path);
    const std::string lower = lowercase(compiler.path);
    compiler.version = Version::parse_leading(after(lower, R"(\tools\msvc\)").value_or(""));
    if (!compiler.version) {
        compiler.version = toolset_from_banner(input, compiler.path);
    }
    return compiler;
}

} // namespace

Observation look_at_visual_studio(const ProbeInput& input) {
    Inventory<VisualStudio> studios = find_studios(input);
    std::stable_sort(studios.items.begin(), studios.items.end(),
                     [](const VisualStudio& left, const VisualStudio& right) { return left.version > right.version; });
    Inventory<Compiler> compilers{.complete = studios.complete, .reason = studios.reason};
    const auto chosen = chosen_msvc(input);
    if (chosen) {
        compilers.items.push_back(*chosen);
    }
    for (VisualStudio& studio : studios.items) {
        std::vector<Compiler> toolsets = toolsets_of(input.host, studio);
        studio.default_toolset = default_toolset(input.host, studio, toolsets);
        read_msbuild(input.host, studio);
        std::erase_if(toolsets, [&](const Compiler& other) { return chosen && same_path(other.path, chosen->path); });
        append(compilers.items, toolsets);
    }
    return [studios, compilers](Machine& machine) {
        machine.windows.studios = studios;
        machine.compilers = compilers;
    };
}

} // namespace cudacheck::windows
