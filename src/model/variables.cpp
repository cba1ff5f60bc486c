#include "cudacheck/model/variables.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/text.hpp"

namespace cudacheck {

const std::vector<std::string>& cuda_variables() {
    static const std::vector<std::string> names{"CUDA_VISIBLE_DEVICES",
                                                "CUDA_DEVICE_ORDER",
                                                "CUDA_MPS_PIPE_DIRECTORY",
                                                "NVIDIA_VISIBLE_DEVICES",
                                                "NVIDIA_DRIVER_CAPABILITIES",
                                                "CUDA_HOME",
                                                "CUDA_PATH",
                                                "CUDA_ROOT",
                                                "CUDACXX",
                                                "CUDAHOSTCXX",
                                                "NVCC_CCBIN",
                                                "NVCC_PREPEND_FLAGS",
                                                "NVCC_APPEND_FLAGS",
                                                "CUDNN_PATH",
                                                "PATH",
                                                "LD_LIBRARY_PATH",
                                                "LD_PRELOAD",
                                                "CONDA_PREFIX",
                                                "CONDA_EXE",
                                                "MAMBA_EXE",
                                                "VIRTUAL_ENV",
                                                "LOADEDMODULES",
                                                "SLURM_JOB_ID"};
    return names;
}

bool is_cuda_variable(std::string_view name) { return has(cuda_variables(), name); }

std::vector<std::string> path_entries(std::string_view value, char separator) {
    const std::vector<std::string_view> entries = split(value, separator);
    return value.empty() ? std::vector<std::string>() : std::vector<std::string>(entries.begin(), entries.end());
}

} // namespace cudacheck
