#pragma once

#include "app/toolkit/choice.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cudacheck::toolkits {

/// The variables by which build tools are told of a toolkit's folder, and of its nvcc.
constexpr auto root_variables = spelled("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT",
                                        "CUDA_TOOLKIT_ROOT_DIR", "CUDA_TOOLKIT_PATH", "CUDA_INSTALL_PATH", "CUDA_DIR");
constexpr auto compiler_variables = spelled("CUDACXX", "NVCC");

/// Whether the folder is the toolkit's alone, so that an entry of a search path in it serves nothing else.
bool has_own_folder(const Host& host, const Toolkit& toolkit);

/// For a script that starts the toolkit's nvcc. It goes on `PATH` in place of a folder that holds other programs too.
/// Empty where there can be none.
std::string launcher_folder(const Host& host, const Toolkit& toolkit);

/// What the variables must become, so that they lead to one toolkit and to no other.
class Switch {
public:
    Switch(const Host& host, const Choice& choice);

    /// This terminal's new values, of which an empty one is unset.
    std::vector<Variable> values() const;
    /// The nvcc that `values` leave in front of the toolkit's. Empty when there is none.
    std::string nvcc_in_the_way() const;
    /// The Python of no active environment that they put behind the toolkit's. Empty when there is none.
    std::string hidden_python() const;

    /// For a Linux start-up file, which cannot know what the paths will hold. It adds what it sees to the memory.
    action::ChangeVariables lasting(Memory& memory) const;
    /// The other toolkits whose `bin` comes off `PATH` unless their conda environment is active.
    std::vector<Toolkit> conda_toolkits_to_drop() const;
    bool needs_launcher() const;

    /// What goes in front of a search path, which holds `entries`.
    Words folders_for(const std::string& variable, const Words& entries) const;
    /// Whether the entry comes off: it is another toolkit's, or one of `folders` by whatever name.
    bool gives_way(const std::string& entry, const Words& folders) const;
    /// With those that every toolkit sets, the ones that have a value.
    std::vector<Variable> names(const std::function<std::optional<std::string>(const std::string&)>& value_of) const;

private:
    /// An entry of a search path within a toolkit.
    struct Place {
        /// Null for one that is gone.
        const Toolkit* toolkit = nullptr;
        std::string relative;
    };

    std::optional<Place> place_of(const std::string& entry) const;
    bool is_active_environment(const Toolkit& toolkit) const;
    std::string library_folder(const Toolkit& toolkit) const;
    Words entries_of(const std::string& variable) const;
    Words switched(const std::string& variable) const;
    Words with_shared_folder(Words entries) const;
    Words usual_entries(const std::string& variable) const;
    std::string first_nvcc(const Words& entries) const;

    const Host& host_;
    const Machine& machine_;
    const Toolkit& toolkit_;
    std::string bin_;
    /// Its `bin` holds a Python or the system's programs, which it must neither hide nor take away.
    bool is_shared_;
};

} // namespace cudacheck::toolkits
