#include "detector/software_probes.hpp"
#include "detector/toolkit/toolchain_text.hpp"
#include "detector/toolkit/toolkit_search.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/host/may_run.hpp"
#include "cudacheck/model/nvcc.hpp"

#include <utility>

namespace cudacheck {
namespace {

/// The value of the last `-ccbin` among nvcc's flags.
std::string compiler_in_flags(std::string_view flags) {
    const std::string spaced = replace_all(replace_all(flags, "=", " "), "\"", "");
    const auto parts = words(spaced);
    std::string value;
    for (std::size_t index = 0; index + 1 < parts.size(); ++index) {
        if (parts[index] == "-ccbin" || parts[index] == "--compiler-bindir") {
            value = parts[index + 1];
        }
    }
    return value;
}

/// The variable that tells nvcc which compiler to call, and what it says.
std::pair<std::string, std::string> chosen_compiler(const Host& host) {
    for (const char* name : {"NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS"}) {
        if (std::string value = compiler_in_flags(host.variable(name).value_or("")); !value.empty()) {
            return {name, value};
        }
    }
    const std::string value = host.variable("NVCC_CCBIN").value_or("");
    return {value.empty() ? "" : "NVCC_CCBIN", value};
}

/// nvcc searches its own folder before `PATH`.
std::optional<std::string> program_for_nvcc(const Host& host, const std::string& name) {
    if (contains(name, "/")) {
        std::string path = host.is_folder(name) ? join_path(name, "gcc") : name;
        return host.is_file(path) ? std::optional(path) : std::nullopt;
    }
    const auto nvcc = active_nvcc(host);
    const std::string beside = nvcc ? join_path(parent_path(*nvcc), name) : "";
    // Debian's own wrappers there pick a compiler that its toolkit accepts.
    return nvcc && host.is_file(beside) ? beside : host.which(name);
}

/// A compiler beside nvcc counts as chosen when a variable names that toolkit, or it is a link to one that is chosen.
bool may_run_compiler(const Host& host, const std::string& path) {
    const std::string root = parent_path(parent_path(path));
    const auto names_root = [&](std::string_view variable) {
        return host.resolve(host.variable(variable).value_or("")).value_or("") == root;
    };
    const std::string real = host.resolve(path).value_or(path);
    const auto is_part_of_name = [&](std::string_view word) { return contains(file_name(real), word); };
    return may_run(host, path) || any_of(toolkit_root_variables, names_root) ||
           (any_of(spelled("gcc", "g++", "clang"), is_part_of_name) && may_run(host, real));
}

ProcessResult run(const ProbeInput& input, std::vector<std::string> arguments) {
    return input.host.run({.arguments = std::move(arguments),
                           .timeout_seconds = input.options.timeout_seconds,
                           .environment = {{"LC_ALL", "C"}},
                           .output_limit = std::size_t{64} << 10U});
}

/// gcc names its C++ pass by a bare name when it cannot find it.
bool lacks_cxx(const ProbeInput& input, const std::string& gcc) {
    const std::string real = input.host.resolve(gcc).value_or(gcc);
    const std::string twin = join_path(parent_path(real), replace_all(file_name(real), "gcc", "g++"));
    return !input.host.is_file(twin) && trim(run(input, {gcc, "-print-prog-name=cc1plus"}).out) == "cc1plus";
}

/// `problem` is set when it does not say what it is.
Compiler question_compiler(const ProbeInput& input, const std::string& path, std::string& problem) {
    const ProcessResult banner = run(input, {path, "--version"});
    const bool named_clang = contains(file_name(path), "clang");
    Compiler compiler = parse_compiler_banner(banner.out)
                            .value_or(Compiler{.kind = named_clang ? CompilerKind::Clang : CompilerKind::Gcc});
    compiler.path = path;
    if (!compiler.version) {
        problem = path + " " + (banner.succeeded() ? "printed no version" : banner.problem());
    } else if (compiler.kind == CompilerKind::Gcc) {
        compiler.lacks_cxx = lacks_cxx(input, path);
    }
    return compiler;
}

/// `g++-12`, `clang++-17`: the name tells the version, so none is run.
void add_numbered(const Host& host, const std::string& folder, std::vector<Compiler>& compilers) {
    for (const std::string& name : host.list(folder).value_or({})) {
        const bool is_gcc = name.starts_with("g++-");
        const auto version = is_gcc || name.starts_with("clang++-") ? Version::parse(*after(name, "-")) : std::nullopt;
        if (version && host.is_file(join_path(folder, name))) {
            compilers.push_back({is_gcc ? CompilerKind::Gcc : CompilerKind::Clang, version, join_path(folder, name)});
        }
    }
}

std::vector<Compiler> other_compilers(const Host& host) {
    std::vector<std::string> folders;
    for (const char* name : {"gcc", "clang"}) {
        if (const auto path = host.which(name)) {
            add_once(folders, parent_path(*path));
        }
    }
    add_once(folders, "/usr/bin");
    std::vector<Compiler> compilers;
    for (const std::string& folder : folders) {
        add_numbered(host, folder, compilers);
    }
    for (const std::string& toolset : host.children("/opt/rh", "gcc-toolset-")) {
        const std::string path = join_path(toolset, "root/usr/bin/g++");
        if (const auto version = Version::parse(*after(toolset, "gcc-toolset-")); version && host.is_file(path)) {
            compilers.push_back({CompilerKind::Gcc, version, path});
        }
    }
    return compilers;
}

void add_unless_known(std::vector<Compiler>& compilers, const Compiler& compiler) {
    if (!any_of(compilers, [&](const Compiler& seen) {
            return seen.kind == compiler.kind && !seen.lacks_cxx && seen.version && compiler.version &&
                   seen.version->major() == compiler.version->major();
        })) {
        compilers.push_back(compiler);
    }
}

struct FoundCompilers {
    std::vector<Compiler> compilers;
    std::string problem;
};

/// `chosen` is what nvcc calls, because of `variable` if that is not empty.
FoundCompilers look(const ProbeInput& input, const std::string& variable, const std::string& chosen) {
    FoundCompilers seen;
    std::vector<Compiler>& compilers = seen.compilers;
    if (const auto path = program_for_nvcc(input.host, chosen)) {
        if (contains(chosen, "/") || may_run_compiler(input.host, *path)) {
            compilers.push_back(question_compiler(input, *path, seen.problem));
        } else {
            compilers.push_back(
                {.kind = contains(chosen, "clang") ? CompilerKind::Clang : CompilerKind::Gcc, .path = *path});
            seen.problem = *path + " was not run, since it is neither on PATH nor named by CUDA_HOME";
        }
        compilers.back().is_default = true;
        compilers.back().chosen_by = variable;
    }
    const auto plain = input.host.which("gcc");
    if (plain && seen.problem.empty() && (compilers.empty() || compilers.front().path != *plain)) {
        add_unless_known(compilers, question_compiler(input, *plain, seen.problem));
    }
    for (const Compiler& compiler : other_compilers(input.host)) {
        add_unless_known(compilers, compiler);
    }
    return seen;
}

bool ignores_ccbin_variable(const Toolkit* toolkit) {
    return toolkit != nullptr && !reads_ccbin_variable(toolkit->version).value_or(true);
}

} // namespace

Observation probe_compilers(const ProbeInput& input) {
    if (input.host.is_windows()) {
        return {};
    }
    const auto [variable, chosen] = chosen_compiler(input.host);
    const FoundCompilers as_told = look(input, variable, chosen.empty() ? "gcc" : chosen);
    const FoundCompilers for_old_nvcc = variable == "NVCC_CCBIN" ? look(input, "", "gcc") : as_told;
    return [as_told, for_old_nvcc](Machine& machine) {
        const FoundCompilers& seen = ignores_ccbin_variable(machine.active_toolkit()) ? for_old_nvcc : as_told;
        machine.compilers = {seen.compilers, true};
        if (!seen.problem.empty()) {
            machine.failed_probes.push_back({"host compiler", seen.problem});
        }
    };
}

} // namespace cudacheck
