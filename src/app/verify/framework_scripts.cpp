#include "app/verify/framework_scripts.hpp"

namespace cudacheck::ladder {
namespace {

// The numbers are small integers, so that every precision that a GPU may choose gives exact results.
constexpr std::string_view prelude = R"(import sys

SIZE = 16
INNER = SIZE - 2
left = [[float((3 * row + 5 * column) % 7 - 3) for column in range(SIZE)] for row in range(SIZE)]
right = [[float((row + 2 * column) % 5 - 2) for column in range(SIZE)] for row in range(SIZE)]
kernel = [[1.0, 0.0, -1.0], [2.0, 1.0, -2.0], [0.0, 3.0, 1.0]]


def compare(what, found, size, expected):
    found = found.reshape(-1).tolist()
    wanted = [expected(row, column) for row in range(size) for column in range(size)]
    if len(found) != len(wanted) or not all(abs(a - b) < 0.05 for a, b in zip(found, wanted)):
        sys.exit("error: the GPU's " + what + " differs from the CPU's")


def finish(device, product, convolved):
    compare("matrix product", product, SIZE, lambda y, x: sum(left[y][i] * right[i][x] for i in range(SIZE)))
    compare("convolution", convolved, INNER,
            lambda y, x: sum(left[y + i][x + j] * kernel[i][j] for i in range(3) for j in range(3)))
    print("passed on", device)

)";

constexpr std::string_view pytorch = R"(
import torch

a, b, k = (torch.tensor(values, device="cuda") for values in (left, right, kernel))
torch.backends.cudnn.version()  # Raises the error that a convolution only sometimes does.
finish(torch.cuda.get_device_name(), (a @ b).cpu(), torch.nn.functional.conv2d(a[None, None], k[None, None]).cpu())
)";

constexpr std::string_view jax = R"(
import jax
import numpy

gpu = jax.devices("cuda")[0]
a, b, k = (jax.device_put(numpy.float32(values), gpu) for values in (left, right, kernel))
finish(gpu.device_kind, a @ b, jax.lax.conv(a[None, None], k[None, None], (1, 1), "VALID"))
)";

constexpr std::string_view tensorflow = R"(
import tensorflow as tf

gpus = tf.config.list_physical_devices("GPU")
if not gpus:
    raise RuntimeError("TensorFlow sees no GPU")
tf.config.set_visible_devices(gpus[0], "GPU")
tf.config.set_soft_device_placement(False)
with tf.device("/GPU:0"):
    a, b, k = (tf.constant(values) for values in (left, right, kernel))
    convolved = tf.nn.conv2d(tf.reshape(a, [1, SIZE, SIZE, 1]), tf.reshape(k, [3, 3, 1, 1]), 1, "VALID")
    finish("GPU 0", tf.matmul(a, b).numpy(), convolved.numpy())
)";

constexpr std::string_view cupy = R"(
import cupy

a, b, k = (cupy.array(values, dtype=cupy.float32) for values in (left, right, kernel))
convolved = sum(k[i, j] * a[i:i + INNER, j:j + INNER] for i in range(3) for j in range(3))
finish(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode(), (a @ b).get(), convolved.get())
)";

constexpr std::string_view paddle = R"(
import paddle

paddle.set_device("gpu")
a, b, k = (paddle.to_tensor(values) for values in (left, right, kernel))
convolved = paddle.nn.functional.conv2d(a.reshape([1, 1, SIZE, SIZE]), k.reshape([1, 1, 3, 3]))
finish("GPU 0", paddle.matmul(a, b).numpy(), convolved.numpy())
)";

// The model is written as protocol buffers by hand, since the onnx package may be missing.
constexpr std::string_view onnxruntime = R"(
import numpy
import onnxruntime


def field(number, value):
    if isinstance(value, int):
        return bytes([number << 3, value])
    size = bytes([len(value)]) if len(value) < 128 else bytes([len(value) & 127 | 128, len(value) >> 7])
    return bytes([number << 3 | 2]) + size + value


def node(kind, first, second, result):
    return field(1, field(1, first) + field(1, second) + field(2, result) + field(4, kind))


def floats(number, name):
    return field(number, field(1, name) + field(2, field(1, field(1, 1))))


graph = node(b"MatMul", b"a", b"b", b"p") + node(b"Conv", b"a", b"k", b"c") + field(2, b"check")
graph += floats(11, b"a") + floats(11, b"b") + floats(11, b"k") + floats(12, b"p") + floats(12, b"c")
model = field(1, 7) + field(7, graph) + field(8, field(2, 13))

if hasattr(onnxruntime, "preload_dlls"):
    onnxruntime.preload_dlls()
session = onnxruntime.InferenceSession(model, providers=["CUDAExecutionProvider"])
session.disable_fallback()
if session.get_providers()[0] != "CUDAExecutionProvider":
    raise RuntimeError("ONNX Runtime fell back to the CPU")
inputs = {name: numpy.float32([[values]]) for name, values in (("a", left), ("b", right), ("k", kernel))}
finish("GPU 0", *session.run(["p", "c"], inputs))
)";

} // namespace

std::optional<std::string> framework_script(Framework framework) {
    const auto script = [](std::string_view body) { return std::string(prelude).append(body); };
    switch (framework) {
    case Framework::Pytorch:
        return script(pytorch);
    case Framework::Jax:
        return script(jax);
    case Framework::Tensorflow:
        return script(tensorflow);
    case Framework::Cupy:
        return script(cupy);
    case Framework::Paddle:
        return script(paddle);
    case Framework::Onnxruntime:
        return script(onnxruntime);
    default:
        return std::nullopt;
    }
}

} // namespace cudacheck::ladder
