#pragma once

#include "cudacheck/model/fact.hpp"
#include "cudacheck/model/gpu_code.hpp"
#include "cudacheck/model/system.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cudacheck {

/// The host compilers that a toolkit accepts. Bounds are inclusive major versions, or `_MSC_VER` values.
struct CompilerLimits {
    std::optional<int> gcc_min;
    std::optional<int> gcc_max;
    std::optional<int> clang_min;
    std::optional<int> clang_max;
    std::optional<int> msvc_min;
    std::optional<int> msvc_max;
};

struct Toolkit {
    /// nvcc's own (13.0.88), else the version file's.
    std::optional<Version> version;
    /// Its root, links resolved.
    std::string path;
    /// Empty when the toolkit has no compiler.
    std::string nvcc;
    /// Why `nvcc -V` gave no version, to follow the program's name. Empty when it did, or was not run.
    std::string nvcc_problem;
    /// The folder of its CUDA runtime library. Empty when none was seen.
    std::string library_folder;
    /// Whether programs find `library_folder` unaided.
    Fact<bool> loadable;
    /// `nvcc` on `PATH` belongs to it.
    bool active = false;
    /// The variables that lead to it: "PATH", "CUDA_HOME" and so on.
    std::vector<std::string> named_by;
    Origin origin = Origin::Unknown;
    /// From its own `host_config.h`.
    std::optional<CompilerLimits> limits;
    /// From `nvcc --list-gpu-code`. Empty when not known.
    std::vector<ComputeCapability> targets;
    /// Windows only: whether `msbuild_folder` holds the files that Visual Studio needs.
    Fact<bool> has_msbuild_files;

    static constexpr const char* msbuild_folder = "extras/visual_studio_integration/MSBuildExtensions";
};

enum class CompilerKind { Gcc, Clang, Msvc };
constexpr auto spellings(CompilerKind /*tag*/) { return spelled("gcc", "clang", "msvc"); }

struct Compiler {
    CompilerKind kind = CompilerKind::Gcc;
    /// For MSVC the toolset's: 14.35 is `_MSC_VER` 1935.
    std::optional<Version> version;
    std::string path;
    /// The one that nvcc would call.
    bool is_default = false;
    /// The variable that makes nvcc call it, if one does: "NVCC_CCBIN".
    std::string chosen_by;
    /// A gcc without g++, which nvcc cannot use.
    bool lacks_cxx = false;
};

struct Cudnn {
    std::optional<Version> header_version;
    std::optional<Version> library_version;
    /// The folder of its libraries, else of its headers.
    std::string path;
    std::string header_path;
    std::optional<int> cuda_major;
    Origin origin = Origin::Unknown;
    /// Whether programs find its libraries unaided.
    Fact<bool> loadable;
    /// Windows only: whether there is a `cudnn.lib` to link against.
    Fact<bool> has_import_library;
    /// Windows only: a `zlibwapi.dll` that it can load lies beside it.
    bool has_zlibwapi = false;

    const std::optional<Version>& version() const { return library_version ? library_version : header_version; }
    /// The header is of another release than the library.
    bool halves_differ() const {
        return header_version && library_version && !header_version->starts_with(library_version->series());
    }
};

/// An entry of a search path, or a variable's whole value, that names a CUDA folder which does not exist.
struct MissingPathEntry {
    std::string variable;
    std::string entry;
    /// An existing folder that was probably meant.
    std::string likely;
    /// The variable names one folder or file, as `CUDA_HOME` does, and is no list.
    bool is_whole_value = false;
};

} // namespace cudacheck
