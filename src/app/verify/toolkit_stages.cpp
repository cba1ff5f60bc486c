#include "app/verify/sample.hpp"
#include "app/verify/stages.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/detector/toolkit/chosen_programs.hpp"
#include "cudacheck/host/may_run.hpp"
#include "cudacheck/matrix/rules/rules.hpp"
#include "cudacheck/matrix/rules/toolkit_in_use.hpp"

#include <fmt/core.h>

namespace cudacheck::verification {
namespace {

using Kind = Stage::Kind;
using Outcome = Stage::Outcome;

const Toolkit* compiling_toolkit(const Machine& machine) {
    const Toolkit* toolkit = checks::toolkit_in_use(machine);
    return toolkit != nullptr && !toolkit->nvcc.empty() ? toolkit : nullptr;
}

Stage no_files(Kind kind, const Error& error) {
    return {kind, Outcome::Failed, "the sample cannot be written to a temporary folder: " + error.message};
}

/// Outside a developer prompt nvcc finds no `cl.exe` by itself.
const Compiler* msvc_for(const Site& site, const Toolkit& toolkit) {
    if (!site.context.host.is_windows() || site.machine.default_compiler() != nullptr) {
        return nullptr;
    }
    return find_first(site.machine.compilers, [&](const Compiler& one) {
        return one.kind == CompilerKind::Msvc && may_accept(toolkit, one, site.context.tables) &&
               may_run(site.context.host, one.path);
    });
}

/// A toolkit that predates a GPU may still have a target whose machine code runs on it, as 11.3's sm_86 does on 8.9.
std::vector<ComputeCapability> targets_for(const Site& site, const Toolkit& toolkit) {
    std::vector<ComputeCapability> targets;
    for (const ComputeCapability gpu : site.driver.capabilities) {
        std::optional<ComputeCapability> best;
        for (const ComputeCapability target : toolkit.targets) {
            best = sass_runs_on({target}, gpu) ? std::max(best, std::optional(target)) : best;
        }
        add_once(targets, best.value_or(gpu));
    }
    return targets;
}

/// `built` says what built the program.
Stage run_sample(const Site& site, Kind kind, const std::string& program, const std::string& built) {
    if (!site.gpu_works()) {
        return {kind, Outcome::Partial, built + "; compiled only, since running it needs a working GPU"};
    }
    const ProcessResult result = site.context.host.run(site.slow_command({program}));
    const auto where = words_of_success(result);
    return where ? Stage{kind, Outcome::Passed, fmt::format("{}, and ran it {}", built, *where)}
                 : failed_by(kind, "the compiled sample", result);
}

} // namespace

Stage try_toolkit(const Site& site) {
    const Toolkit* toolkit = compiling_toolkit(site.machine);
    if (toolkit == nullptr) {
        return {Kind::Toolkit, site.options.needs.toolkit ? Outcome::Failed : Outcome::Skipped, "no nvcc was found"};
    }
    if (!may_run_nvcc(site.context.host, *toolkit, site.machine.python.value())) {
        return not_run(Kind::Toolkit, toolkit->nvcc);
    }
    const auto source = site.write(sample::source_name, sample::source());
    if (!source) {
        return no_files(Kind::Toolkit, source.error());
    }
    const std::string program =
        join_path(*site.scratch, site.context.host.is_windows() ? "vector_add.exe" : "vector_add");
    std::vector<std::string> arguments{toolkit->nvcc, *source, "-o", program};
    std::vector<std::string> names;
    for (const ComputeCapability target : targets_for(site, *toolkit)) {
        append(arguments, {"-gencode", fmt::format("arch=compute_{0},code=sm_{0}", target.number())});
        names.push_back(target.sm());
    }
    if (const Compiler* msvc = msvc_for(site, *toolkit)) {
        append(arguments, {"-ccbin", parent_path(msvc->path)});
    }
    const ProcessResult result = site.context.host.run(site.slow_command(arguments));
    if (!result.succeeded()) {
        return failed_by(Kind::Toolkit, "nvcc", result);
    }
    return run_sample(site, Kind::Toolkit, program,
                      fmt::format("built a sample{} with nvcc{}", names.empty() ? "" : " for " + join_prose(names),
                                  toolkit->version ? " " + toolkit->version->str() : ""));
}

Stage try_msbuild(const Site& site) {
    const Toolkit* toolkit = compiling_toolkit(site.machine);
    const auto msbuild_of = [](const VisualStudio& studio) {
        return join_path(studio.path, "MSBuild/Current/Bin/MSBuild.exe");
    };
    const auto can_build = [&](const VisualStudio& studio) {
        return !studio.build_customizations.empty() && site.context.host.is_file(msbuild_of(studio));
    };
    const Inventory<VisualStudio>& studios = site.machine.windows.studios;
    if (toolkit == nullptr || !toolkit->version || !any_of(studios, can_build)) {
        return {Kind::Msbuild, Outcome::Skipped, "it needs a toolkit, and Visual Studio 2019 or later with C++"};
    }
    const VisualStudio* studio = find_first(studios, [&](const VisualStudio& one) {
        return can_build(one) && has(one.cuda_integrations, toolkit->version->series());
    });
    studio = studio != nullptr ? studio : find_first(studios, can_build);
    if (!may_run_nvcc(site.context.host, *toolkit, site.machine.python.value())) {
        return not_run(Kind::Msbuild, toolkit->nvcc);
    }
    if (!may_run(site.context.host, msbuild_of(*studio))) {
        return not_run(Kind::Msbuild, msbuild_of(*studio));
    }
    const auto project =
        site.write("vector_add.vcxproj", sample::msbuild_project(*toolkit->version, targets_for(site, *toolkit)));
    if (!project) {
        return no_files(Kind::Msbuild, project.error());
    }
    const ProcessResult result =
        site.context.host.run(site.slow_command({msbuild_of(*studio), *project, "-nologo", "-verbosity:minimal",
                                                 "-nodeReuse:false", "-p:Configuration=Release", "-p:Platform=x64"}));
    if (!result.succeeded()) {
        return failed_by(Kind::Msbuild, "MSBuild", result);
    }
    return run_sample(site, Kind::Msbuild, join_path(*site.scratch, "msbuild/vector_add.exe"),
                      "built it with " + studio->name);
}

} // namespace cudacheck::verification
