#include "cudacheck/matrix/rules/windows.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/tables/cudnn.hpp"
#include "matrix/checks/severity.hpp"

namespace cudacheck {

std::vector<std::string> windows_toolkit_folders(const std::string& root, const Version& cuda, const System& system) {
    constexpr int first_with_own_dll_folder = 13;
    std::vector<std::string> folders{join_path(root, "bin")};
    if (cuda.major() >= first_with_own_dll_folder) {
        folders.push_back(join_path(root, system.arch == CpuArch::Aarch64 ? "bin/arm64" : "bin/x64"));
    }
    return folders;
}

Remedy put_on_windows_path(const Machine& machine, const std::vector<std::string>& folders) {
    if (all_of(folders, [&](const std::string& folder) { return machine.windows.stored_path_has(folder); })) {
        return remedy::Advice{"Open a new terminal, and restart any editor that it runs in: PATH is already set in "
                              "the registry"};
    }
    return remedy::EditSearchPath{.variable = "PATH", .prepend = folders, .persist = true};
}

const VisualStudio* studio_lacking_integration(const Machine& machine, const Toolkit& toolkit, const Tables& tables) {
    // An environment's toolkit is not meant for Visual Studio.
    if (!toolkit.version || toolkit.origin == Origin::Conda || toolkit.origin == Origin::Pip) {
        return nullptr;
    }
    const VisualStudio* studio = find_first(machine.windows.studios, [&](const VisualStudio& candidate) {
        return any_of(machine.compilers, [&](const Compiler& compiler) {
            return is_inside(compiler.path, candidate.path) && may_accept(toolkit, compiler, tables);
        });
    });
    const bool lacks = studio != nullptr && studio->cuda_integrations.complete &&
                       !has(studio->cuda_integrations, toolkit.version->series());
    return lacks ? studio : nullptr;
}

const Cudnn* cudnn_off_path(const Machine& machine) {
    const auto is_systems = [](const Cudnn& cudnn) {
        return cudnn.origin != Origin::Pip && cudnn.origin != Origin::Conda;
    };
    if (any_of(machine.cudnns, [&](const Cudnn& cudnn) { return is_systems(cudnn) && cudnn.loadable.is(true); })) {
        return nullptr;
    }
    const Toolkit* toolkit = checks::toolkit_in_use(machine);
    return find_first(machine.cudnns, [&](const Cudnn& cudnn) {
        const bool fits = toolkit != nullptr && toolkit->version &&
                          cudnn.cuda_major.value_or(toolkit->version->major()) == toolkit->version->major();
        return is_systems(cudnn) && cudnn.loadable.is(false) && fits &&
               !any_of(machine.toolkits, [&](const Toolkit& other) { return is_inside(cudnn.path, other.path); });
    });
}

bool needs_zlibwapi(const Version& cudnn, const Tables& tables) {
    const Constraint& affected = tables.get<CudnnTable>().needs_zlibwapi;
    return cudnn.size() > 1 && !affected.empty() && affected.allows(cudnn);
}

const Cudnn* cudnn_lacking_zlibwapi(const Machine& machine, const Tables& tables) {
    if (!machine.windows.zlibwapi.is_absent()) {
        return nullptr;
    }
    // A cuDNN from a wheel or from conda brings its own zlib.
    return find_first(machine.cudnns, [&](const Cudnn& cudnn) {
        return cudnn.library_version && needs_zlibwapi(*cudnn.library_version, tables) && !cudnn.has_zlibwapi &&
               cudnn.origin != Origin::Pip && cudnn.origin != Origin::Conda;
    });
}

} // namespace cudacheck
