#include "cudacheck/detector/toolkit/chosen_programs.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/host/may_run.hpp"
#include "detector/loader/library_search.hpp"
#include "detector/toolkit/toolkit_search.hpp"

namespace cudacheck {
namespace {

/// The part of a chosen environment that may hold `file`. A system Python's prefix is all of /usr.
std::string chosen_part(const std::optional<PythonEnvironment>& python, const std::string& file) {
    if (!python || !python->was_chosen()) {
        return "";
    }
    const auto* site = find_first(python->site_folders, [&](const std::string& one) { return is_inside(file, one); });
    return site != nullptr ? *site : python->kind == PythonEnvironment::Kind::System ? "" : python->prefix;
}

} // namespace

bool may_run_nvcc(const Host& host, const Toolkit& toolkit, const std::optional<PythonEnvironment>& python) {
    if (toolkit.nvcc.empty()) {
        return false;
    }
    // Any user can make a link named nvcc to some other system program, so the target's name is checked too.
    const bool is_nvcc = lowercase(file_name(toolkit.nvcc)).starts_with("nvcc");
    return toolkit.active || (is_nvcc && may_run(host, toolkit.nvcc, chosen_part(python, toolkit.nvcc))) ||
           has(named_nvccs(host), toolkit.nvcc);
}

bool may_load_cudnn(const Host& host, const std::string& library, const std::optional<PythonEnvironment>& python) {
    // A library on the loader's search path is safe to load: this user's programs load it anyway.
    std::vector<std::string> folders = searched_library_folders(host, "libcudnn.");
    std::vector<std::string_view> variables(cudnn_root_variables.begin(), cudnn_root_variables.end());
    variables.insert(variables.end(), toolkit_root_variables.begin(), toolkit_root_variables.end());
    for (const std::string_view name : variables) {
        if (const std::string root = host.variable(name).value_or(""); is_absolute_path(root)) {
            append(folders, library_folders_of(host, root));
        }
    }
    return has(folders, host.resolve(parent_path(library)).value_or("")) ||
           may_run(host, library, chosen_part(python, library));
}

} // namespace cudacheck
