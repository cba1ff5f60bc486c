#include "detector/python/installed_packages.hpp"
#include "detector/python/package_list.hpp"

#include "cudacheck/core/path.hpp"

namespace cudacheck {
namespace {

using Backend = InstalledFramework::Backend;

/// In the order of `Framework`.
constexpr auto modules = spelled("torch", "tensorflow", "jax", "onnxruntime", "cupy", "tensorrt", "paddle", "vllm",
                                 "flash_attn", "xformers", "bitsandbytes");
static_assert(modules.size() == spellings(Framework{}).size());

/// The literal that `text` starts with.
std::string_view literal(std::string_view text) {
    text = trim(text);
    if (text.starts_with('\'') || text.starts_with('"')) {
        return before(text.substr(1), text.substr(0, 1));
    }
    if (text.starts_with('[')) {
        return before(text.substr(1), "]");
    }
    return trim(text.substr(0, text.find_first_of(",)}#\r\n")));
}

bool is_set(std::string_view value) { return !value.empty() && value != "None" && value != "False"; }

void read_pytorch(const Host& host, InstalledFramework& torch) {
    const std::string source = host.read(join_path(torch.path, "version.py")).value_or("");
    const std::string_view cuda = python_value(source, "cuda");
    if (const auto version = Version::parse_leading(cuda)) {
        torch.backend = Backend::Cuda;
        torch.cuda = version->series();
    } else if (cuda == "None") {
        const bool is_other = is_set(python_value(source, "hip")) || is_set(python_value(source, "xpu"));
        torch.backend = is_other ? Backend::Other : Backend::Cpu;
        torch.cuda.reset();
    }
}

/// Windows builds write versions as their DLLs' names do: "64_112".
std::string_view without_word_size(std::string_view value) { return after(value, "64_").value_or(value); }

/// `compute_90` there means machine code and PTX.
std::optional<GpuCode> tensorflow_code(std::string_view list) {
    GpuCode code;
    for (const std::string_view item : split(list, ',')) {
        const std::string_view name = literal(item);
        const auto target =
            name.starts_with("sm_") || name.starts_with("compute_") ? GpuTarget::parse(name) : std::nullopt;
        if (!target) {
            return std::nullopt;
        }
        code.sass.push_back(*target);
        if (name.starts_with("compute_")) {
            code.ptx.push_back(*target);
        }
    }
    return code;
}

void read_tensorflow(const Host& host, InstalledFramework& tensorflow) {
    const std::string source = host.read(join_path(tensorflow.path, "python/platform/build_info.py")).value_or("");
    const std::string_view is_cuda = python_value(source, "is_cuda_build");
    if (is_cuda == "False") {
        tensorflow.backend = is_set(python_value(source, "is_rocm_build")) ? Backend::Other : Backend::Cpu;
    } else if (is_cuda == "True") {
        tensorflow.backend = Backend::Cuda;
        if (const auto cuda = cuda_from_digits(without_word_size(python_value(source, "cuda_version")))) {
            tensorflow.cuda = cuda->series();
        }
        tensorflow.cudnn = Version::parse_leading(without_word_size(python_value(source, "cudnn_version")));
        tensorflow.code = tensorflow_code(python_value(source, "cuda_compute_capabilities"));
    }
}

/// Its packages share one folder, so this file belongs to whichever was installed last.
void read_onnxruntime(const Host& host, InstalledFramework& runtime) {
    const std::string source = host.read(join_path(runtime.path, "capi/build_and_package_info.py")).value_or("");
    if (const auto cuda = Version::parse_leading(python_value(source, "cuda_version"))) {
        runtime.backend = Backend::Cuda;
        runtime.cuda = cuda->series();
    } else if (python_value(source, "package_name") == "onnxruntime" && runtime.distribution == "onnxruntime-gpu") {
        runtime.backend = Backend::Cpu;
    }
}

void read_paddle(const Host& host, InstalledFramework& paddle) {
    const std::string source = host.read(join_path(paddle.path, "version/__init__.py")).value_or("");
    const std::string_view cuda = python_value(source, "cuda_version");
    if (const auto version = Version::parse_leading(cuda)) {
        paddle.backend = Backend::Cuda;
        paddle.cuda = version->series();
        paddle.cudnn = Version::parse_leading(python_value(source, "cudnn_version"));
    } else if (cuda == "False") {
        paddle.backend = Backend::Cpu;
    }
}

/// It writes CUDA 12.1 as 1201.
void read_xformers(const Host& host, InstalledFramework& xformers) {
    const std::string source = host.read(join_path(xformers.path, "cpp_lib.json")).value_or("");
    if (const auto number = parse_integer(python_value(source, "cuda")); number && *number >= 900 && *number < 10000) {
        xformers.cuda = Version{static_cast<int>(*number / 100), static_cast<int>(*number % 100)};
    }
}

} // namespace

std::string_view python_value(std::string_view source, std::string_view name) {
    for (const std::string_view line : lines(source)) {
        if (line.starts_with(name) && contains(line, "=") && trim(before(before(line, "="), ":")) == name) {
            return literal(*after(line, "="));
        }
    }
    for (const std::string_view mark : {"('{}',", "'{}':", "\"{}\":"}) {
        if (const auto rest = after(source, replace_all(mark, "{}", name))) {
            return literal(*rest);
        }
    }
    return {};
}

void read_framework_files(const Host& host, const PythonEnvironment& python, InstalledFramework& framework) {
    framework.path = import_folder(host, python, modules[static_cast<std::size_t>(framework.framework)]);
    if (framework.path.empty()) {
        return;
    }
    switch (framework.framework) {
    case Framework::Pytorch:
        return read_pytorch(host, framework);
    case Framework::Tensorflow:
        return read_tensorflow(host, framework);
    case Framework::Onnxruntime:
        return read_onnxruntime(host, framework);
    case Framework::Paddle:
        return read_paddle(host, framework);
    case Framework::Xformers:
        return read_xformers(host, framework);
    default:
        return;
    }
}

} // namespace cudacheck
