#include "cudacheck/host/may_run.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/names.hpp"
#include "cudacheck/core/path.hpp"

namespace cudacheck {
namespace {

/// Conda's base holds the other environments and its cache of packages, which are no part of it.
bool belongs_to(const Host& host, const std::string& real_file, const std::string& folder) {
    const std::string root = is_absolute_path(folder) ? host.resolve(folder).value_or("") : "";
    return !root.empty() && parent_path(root) != root && is_inside(real_file, root) &&
           !is_inside(real_file, join_path(root, "envs")) && !is_inside(real_file, join_path(root, "pkgs"));
}

bool is_in_system_folder(const Host& host, const std::string& file) {
    const auto holds_it = [&](std::string_view folder) { return !folder.empty() && is_inside(file, folder); };
    if (!host.is_windows()) {
        return any_of(spelled("/usr", "/opt", "/bin", "/sbin", "/lib", "/lib64"), holds_it);
    }
    return holds_it(host.variable("ProgramFiles").value_or(R"(C:\Program Files)")) ||
           holds_it(host.variable("ProgramFiles(x86)").value_or(R"(C:\Program Files (x86))")) ||
           same_path(parent_path(file), join_path(host.variable("SystemRoot").value_or(R"(C:\Windows)"), "System32"));
}

/// Windows keeps its system folders for administrators, and shows no owner or mode here.
bool only_root_writes(const Host& host, const std::string& path) {
    constexpr unsigned group_and_others_write = 0022;
    const auto info = host.stat(path);
    return info && info->owner == 0 && (info->mode & group_and_others_write) == 0;
}

/// A Python environment holds what its project asked for, whoever installed it and wherever it lies.
bool is_system_file(const Host& host, const std::string& file) {
    if (!is_in_system_folder(host, file) || !only_root_writes(host, file)) {
        return false;
    }
    for (std::string folder = parent_path(file);; folder = parent_path(folder)) {
        if (!only_root_writes(host, folder) || host.exists(join_path(folder, "pyvenv.cfg")) ||
            host.exists(join_path(folder, "conda-meta"))) {
            return false;
        }
        if (parent_path(folder) == folder) {
            return true;
        }
    }
}

} // namespace

bool may_run(const Host& host, const std::string& file, const std::string& chosen_folder) {
    const auto real = host.resolve(file);
    if (!real) {
        return false;
    }
    if (is_system_file(host, *real) && (*real == file || is_system_file(host, normal_path(file)))) {
        return true;
    }
    for (const std::string& folder :
         {chosen_folder, host.variable("VIRTUAL_ENV").value_or(""), host.variable("CONDA_PREFIX").value_or("")}) {
        if (belongs_to(host, *real, folder)) {
            return true;
        }
    }
    const std::string folder = host.resolve(parent_path(file)).value_or(parent_path(file));
    return any_of(host.search_path("PATH"),
                  [&](const std::string& entry) { return same_path(host.resolve(entry).value_or(entry), folder); });
}

} // namespace cudacheck
