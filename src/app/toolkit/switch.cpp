#include "app/toolkit/switch.hpp"

#include "cudacheck/core/checksum.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/matrix/rules/windows.hpp"

#include <algorithm>

namespace cudacheck::toolkits {
namespace {

/// Holds a shared `bin` that an earlier switch put on `PATH`, and that the next one may therefore take off.
constexpr const char* added_variable = "CUDACHECK_ADDED_PATH";

Words search_variables(const Host& host) {
    if (host.is_windows()) {
        return {"PATH"};
    }
    return {"PATH",           "LD_LIBRARY_PATH",    "LIBRARY_PATH",    "CPATH",
            "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH"};
}

const char* separator(const Host& host) { return host.is_windows() ? ";" : ":"; }

std::string real_path(const Host& host, const std::string& path) {
    return host.resolve(path).value_or(normal_path(path));
}

bool same_folder(const Host& host, const std::string& left, const std::string& right) {
    return is_absolute_path(left) && is_absolute_path(right) &&
           same_path(real_path(host, left), real_path(host, right));
}

bool is_system_root(const Host& host, const std::string& root) {
    const std::string home = host.variable(host.is_windows() ? "USERPROFILE" : "HOME").value_or("");
    return parent_path(root) == root || root == "/usr" || root == "/usr/local" || same_folder(host, root, home) ||
           (!home.empty() && same_folder(host, root, join_path(home, ".local")));
}

bool is_shared(const Host& host, const Toolkit& toolkit) {
    const auto holds = [&](std::string_view name) { return host.exists(normal_path(join_path(toolkit.path, name))); };
    // nvc is the compiler of NVIDIA's HPC SDK, which has an nvcc beside it.
    return is_system_root(host, toolkit.path) || any_of(spelled("bin/python", "bin/python3", "bin/nvc"), holds) ||
           (host.is_windows() && toolkit.origin == Origin::Conda && holds("../python.exe"));
}

/// Where NVIDIA's installers put a toolkit, or their link to one.
bool is_usual_root(const std::string& folder) {
    const std::string name = lowercase(file_name(folder));
    if (is_windows_path(folder)) {
        return name.starts_with('v') && lowercase(parent_path(folder)).ends_with(R"(gpu computing toolkit\cuda)");
    }
    return parent_path(folder) == "/usr/local" &&
           (name == "cuda" || (name.starts_with("cuda-") && Version::parse(*after(name, "-"))));
}

} // namespace

bool has_own_folder(const Host& host, const Toolkit& toolkit) {
    // Without nvcc, it may be an application that carries the runtime.
    return toolkit.origin != Origin::Conda && !is_shared(host, toolkit) &&
           (!toolkit.nvcc.empty() || icontains(file_name(toolkit.path), "cuda") || is_usual_root(toolkit.path));
}

std::string launcher_folder(const Host& host, const Toolkit& toolkit) {
    constexpr std::size_t digits = 8;
    if (host.is_windows() || !is_absolute_path(host.variable("HOME").value_or(""))) {
        return "";
    }
    return join_path(data_folder(host), "nvcc-" + Checksum::of(Checksum::Kind::Sha256, toolkit.path).substr(0, digits));
}

Switch::Switch(const Host& host, const Choice& choice)
    : host_(host), machine_(choice.machine), toolkit_(choice.toolkit), bin_(join_path(toolkit_.path, "bin")),
      is_shared_(!host.is_windows() && is_shared(host, toolkit_)) {
    if (contains(toolkit_.path, separator(host)) || contains(toolkit_.path, "\n")) {
        throw InputError(toolkit_.path + " cannot be an entry of PATH, since its name holds a separator");
    }
}

bool Switch::is_active_environment(const Toolkit& toolkit) const {
    const std::string prefix = host_.is_windows() ? parent_path(toolkit.path) : toolkit.path;
    return same_folder(host_, prefix, host_.variable("CONDA_PREFIX").value_or(""));
}

/// Empty where it holds other libraries too, which would then replace the system's.
std::string Switch::library_folder(const Toolkit& toolkit) const {
    if (toolkit.library_folder.empty() || is_system_root(host_, toolkit.path)) {
        return "";
    }
    if (has_own_folder(host_, toolkit)) {
        const std::string usual = join_path(toolkit.path, "lib64");
        return same_folder(host_, usual, toolkit.library_folder) ? usual : toolkit.library_folder;
    }
    // conda-forge keeps CUDA's libraries apart, and links to them from `lib`.
    const Words runtimes = host_.children(toolkit.library_folder, "libcudart.so.");
    const std::string real = runtimes.empty() ? "" : parent_path(real_path(host_, runtimes.front()));
    return real != toolkit.library_folder || !is_shared(host_, toolkit) ? real : "";
}

std::optional<Switch::Place> Switch::place_of(const std::string& entry) const {
    if (!is_absolute_path(entry)) {
        return std::nullopt;
    }
    const std::string path = normal_path(entry);
    for (std::string root = path; parent_path(root) != root; root = parent_path(root)) {
        // These are the driver's libraries, which a newer toolkit may need to run at all.
        if (file_name(root).starts_with("compat")) {
            return std::nullopt;
        }
        const std::string real = real_path(host_, root);
        const Toolkit* toolkit =
            find_first(machine_.toolkits.items, [&](const Toolkit& one) { return same_path(one.path, real); });
        // An environment may lie within a toolkit's folder.
        if (toolkit == nullptr &&
            (host_.exists(join_path(root, "pyvenv.cfg")) || host_.exists(join_path(root, "conda-meta")))) {
            return std::nullopt;
        }
        const std::string relative = path.substr(std::min(path.size(), root.size() + 1));
        const bool is_its = toolkit == nullptr ? is_usual_root(root)
                                               : has_own_folder(host_, *toolkit) || relative.starts_with("targets/");
        if (is_its) {
            return Place{toolkit, relative};
        }
        if (toolkit == nullptr || toolkit->origin != Origin::Conda || is_active_environment(*toolkit)) {
            continue;
        }
        // On Windows this `bin` has no Python in it, so a switch may have put it there.
        const bool was_chosen =
            host_.is_windows() && same_folder(host_, real, host_.variable("CUDA_PATH").value_or(""));
        if ((!is_shared(host_, *toolkit) || was_chosen) && (relative.starts_with("bin") || relative == "lib")) {
            return Place{toolkit, relative};
        }
    }
    return std::nullopt;
}

bool Switch::gives_way(const std::string& entry, const Words& folders) const {
    if (any_of(folders, [&](const std::string& folder) { return same_folder(host_, folder, entry); })) {
        return true;
    }
    const auto is_launcher = [&](const Toolkit& one) { return launcher_folder(host_, one) == entry; };
    if (!entry.empty() && any_of(machine_.toolkits, is_launcher)) {
        return true;
    }
    const std::optional<Place> place = place_of(entry);
    return place && (place->toolkit == nullptr || !same_path(place->toolkit->path, toolkit_.path));
}

Words Switch::folders_for(const std::string& variable, const Words& entries) const {
    const std::string libraries = host_.is_windows() ? "" : library_folder(toolkit_);
    Words wanted;
    if (variable == "PATH" && host_.is_windows()) {
        wanted = windows_toolkit_folders(toolkit_.path, toolkit_.version.value_or(Version()), machine_.system);
    } else if (variable == "PATH" && !is_shared_) {
        wanted = {bin_};
    } else if (variable == "LD_LIBRARY_PATH") {
        wanted = {libraries};
    }
    // What led into a toolkit leads to the same place in this one.
    const bool is_own = has_own_folder(host_, toolkit_);
    for (const std::string& entry : entries) {
        const std::optional<Place> place = place_of(entry);
        if (place && (file_name(place->relative) == "lib" || place->relative == "lib64")) {
            wanted.push_back(libraries);
        } else if (place && is_own) {
            const std::string relative =
                file_name(place->relative) == "include" && place->relative.starts_with("targets/") ? "include"
                                                                                                   : place->relative;
            wanted.push_back(normal_path(join_path(toolkit_.path, relative)));
        } else if (place && file_name(place->relative) == "include" && !libraries.empty()) {
            wanted.push_back(join_path(parent_path(libraries), "include"));
        }
    }
    Words folders;
    for (const std::string& folder : wanted) {
        const auto is_it = [&](const std::string& other) { return same_folder(host_, other, folder); };
        if (!folder.empty() && host_.is_folder(folder) && !any_of(folders, is_it)) {
            folders.push_back(folder);
        }
    }
    return folders;
}

std::vector<Variable>
Switch::names(const std::function<std::optional<std::string>(const std::string&)>& value_of) const {
    std::vector<Variable> variables{{"CUDA_HOME", toolkit_.path}, {"CUDA_PATH", toolkit_.path}};
    for (const std::string_view name : root_variables) {
        if (find_named(variables, name) == nullptr && value_of(std::string(name))) {
            variables.push_back({std::string(name), toolkit_.path});
        }
    }
    for (const std::string_view name : compiler_variables) {
        // It may name clang instead.
        if (file_name(value_of(std::string(name)).value_or("")).starts_with("nvcc") && !toolkit_.nvcc.empty()) {
            variables.push_back({std::string(name), toolkit_.nvcc});
        }
    }
    return variables;
}

Words Switch::entries_of(const std::string& variable) const {
    return path_entries(host_.variable(variable).value_or(""), *separator(host_));
}

std::string Switch::first_nvcc(const Words& entries) const {
    for (const std::string& entry : entries) {
        std::string nvcc = join_path(entry, host_.is_windows() ? "nvcc.exe" : "nvcc");
        // A compiler cache goes on to the next one.
        if (is_absolute_path(entry) && host_.is_file(nvcc) && !real_path(host_, nvcc).ends_with("ccache")) {
            return nvcc;
        }
    }
    return "";
}

/// The folder goes as far back as it can, and never before the active environment.
Words Switch::with_shared_folder(Words entries) const {
    if (toolkit_.nvcc.empty() || same_folder(host_, parent_path(first_nvcc(entries)), bin_)) {
        return entries;
    }
    if (const std::string launcher = launcher_folder(host_, toolkit_); !first_nvcc({launcher}).empty()) {
        entries.insert(entries.begin(), launcher);
        return entries;
    }
    const auto is_active = [&](const std::string& entry) {
        return any_of(spelled("VIRTUAL_ENV", "CONDA_PREFIX"), [&](std::string_view name) {
            return same_folder(host_, entry, host_.variable(name).value_or(".") + "/bin");
        });
    };
    const auto is_bin = [&](const std::string& entry) { return same_folder(host_, entry, bin_); };
    const auto rival = std::find_if(entries.begin(), entries.end(),
                                    [&](const std::string& entry) { return !first_nvcc({entry}).empty(); });
    if (std::none_of(rival, entries.end(), [&](const auto& entry) { return is_active(entry) && !is_bin(entry); })) {
        const auto place = rival - entries.begin();
        entries.erase(std::remove_if(rival, entries.end(), is_bin), entries.end());
        entries.insert(entries.begin() + place, bin_);
    }
    return entries;
}

Words Switch::switched(const std::string& variable) const {
    Words entries = entries_of(variable);
    const Words folders = folders_for(variable, entries);
    const std::string added = variable == "PATH" ? host_.variable(added_variable).value_or("") : "";
    const bool drops_added = !added.empty() && added != host_.variable("CONDA_PREFIX").value_or("") + "/bin";
    std::erase_if(entries, [&](const std::string& entry) {
        return gives_way(entry, folders) || (drops_added && entry == added);
    });
    entries.insert(entries.begin(), folders.begin(), folders.end());
    return variable == "PATH" && is_shared_ ? with_shared_folder(entries) : entries;
}

std::vector<Variable> Switch::values() const {
    std::vector<Variable> variables = names([&](const std::string& name) { return host_.variable(name); });
    for (const std::string& variable : search_variables(host_)) {
        const Words entries = switched(variable);
        const bool is_main = variable == "PATH" || variable == "LD_LIBRARY_PATH";
        if (entries != entries_of(variable) || (is_main && !entries.empty())) {
            variables.push_back({variable, join(entries, separator(host_))});
        }
    }
    const std::string added = host_.variable(added_variable).value_or("");
    const auto is_bin = [&](const std::string& entry) { return same_folder(host_, entry, bin_); };
    const bool adds =
        is_shared_ && any_of(switched("PATH"), is_bin) && (added == bin_ || !any_of(entries_of("PATH"), is_bin));
    if (adds || !added.empty()) {
        variables.push_back({added_variable, adds ? bin_ : ""});
    }
    return variables;
}

std::string Switch::nvcc_in_the_way() const {
    const std::string nvcc = first_nvcc(switched("PATH"));
    const std::string folder = parent_path(nvcc);
    const bool is_its = same_folder(host_, folder, bin_) || folder == launcher_folder(host_, toolkit_) ||
                        same_folder(host_, nvcc, toolkit_.nvcc);
    return nvcc.empty() || toolkit_.nvcc.empty() || is_its ? "" : nvcc;
}

std::string Switch::hidden_python() const {
    const auto first_python = [&](const Words& entries) {
        const std::string* folder = find_first(entries, [&](const std::string& entry) {
            return is_absolute_path(entry) && host_.is_file(join_path(entry, "python3"));
        });
        return folder != nullptr ? join_path(*folder, "python3") : "";
    };
    const std::string now = first_python(entries_of("PATH"));
    const std::string then = first_python(switched("PATH"));
    return then != now && then == join_path(bin_, "python3") ? now : "";
}

bool Switch::needs_launcher() const {
    Words staying = entries_of("PATH");
    std::erase_if(staying, [&](const std::string& entry) { return gives_way(entry, {}); });
    // The system's own folder is on every PATH, and needs help only against an nvcc that stays before it.
    const bool is_found = toolkit_.path == "/usr" && same_folder(host_, parent_path(first_nvcc(staying)), bin_);
    return is_shared_ && !toolkit_.nvcc.empty() && !is_found;
}

std::vector<Toolkit> Switch::conda_toolkits_to_drop() const {
    std::vector<Toolkit> others = machine_.toolkits.items;
    std::erase_if(others, [&](const Toolkit& one) {
        return one.origin != Origin::Conda || one.path == toolkit_.path || is_shared(host_, one);
    });
    return others;
}

/// What people and earlier switches put on the two main paths for the toolkits that are there.
Words Switch::usual_entries(const std::string& variable) const {
    const bool is_programs = variable == "PATH";
    Words entries;
    if (!is_programs && variable != "LD_LIBRARY_PATH") {
        return entries;
    }
    Words roots = host_.children("/usr/local", "cuda");
    std::erase_if(roots, [](const std::string& root) { return !is_usual_root(root); });
    for (const Toolkit& toolkit : machine_.toolkits) {
        if (has_own_folder(host_, toolkit)) {
            add_once(roots, toolkit.path);
        }
        const std::string launcher = launcher_folder(host_, toolkit);
        entries.push_back(!is_programs ? library_folder(toolkit) : host_.is_folder(launcher) ? launcher : "");
    }
    for (const std::string& root : roots) {
        entries.push_back(join_path(root, is_programs ? "bin" : "lib64"));
    }
    std::erase(entries, "");
    return entries;
}

action::ChangeVariables Switch::lasting(Memory& memory) const {
    action::ChangeVariables change{.set = names([&](const std::string& name) { return host_.variable(name); })};
    for (const std::string& variable : search_variables(host_)) {
        Words& seen = memory.entries[variable];
        for (const std::string& entry : entries_of(variable)) {
            const std::optional<Place> place = place_of(entry);
            if (place && !contains(entry, "\n") &&
                (place->toolkit == nullptr || variable != "PATH" || has_own_folder(host_, *place->toolkit))) {
                add_once(seen, entry);
            }
        }
        remedy::EditSearchPath path{.variable = variable, .prepend = folders_for(variable, seen)};
        if (variable == "PATH" && needs_launcher()) {
            path.prepend.push_back(launcher_folder(host_, toolkit_));
        }
        for (const Words& some : {path.prepend, usual_entries(variable), seen}) {
            for (const std::string& entry : some) {
                add_once(path.remove, entry);
            }
        }
        change.paths.push_back({path});
    }
    return change;
}

} // namespace cudacheck::toolkits
