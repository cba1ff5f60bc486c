// Stands in for both libnvidia-ml.so.1 and libcuda.so.1, with one H200 behind them.
// FAKE_GPU, FAKE_CAPABILITY ("61"), FAKE_DRIVER and FAKE_DRIVER_CUDA ("12040") describe another machine.
// FAKE_NVML and FAKE_CUDA each hold an error code to fail with, or "hang", "crash", "babble", "chatter" or
// "crash-late".

#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <unistd.h>

namespace {

constexpr int stub_library = 34;
constexpr int no_device = 100;
constexpr unsigned long long memory_bytes = 143771ULL << 20U;
constexpr const char* bus_id = "0000:3B:00.0";

const char* setting(const char* variable, const char* otherwise) {
    const char* value = std::getenv(variable);
    return value != nullptr ? value : otherwise;
}

int number(const char* variable, const char* otherwise) {
    return static_cast<int>(std::strtol(setting(variable, otherwise), nullptr, 10));
}

std::string_view behaviour(const char* variable) { return setting(variable, "0"); }
int capability() { return number("FAKE_CAPABILITY", "90"); }

int start(const char* variable) {
    const std::string_view wanted = behaviour(variable);
    while (wanted == "hang") {
        ::pause();
    }
    while (wanted == "babble") {
        std::puts("WARNING: all work and no play");
    }
    if (wanted == "chatter") {
        std::fputs("A notice without a line end. ", stdout);
    }
    if (wanted == "crash") {
        std::raise(SIGKILL);
    }
    return number(variable, "0");
}

template <typename T>
int give(T* place, T value) {
    *place = value;
    return 0;
}

int give_text(char* place, const char* text) {
    std::memcpy(place, text, std::strlen(text) + 1);
    return 0;
}

} // namespace

extern "C" {

int nvmlInit_v2() { return start("FAKE_NVML"); }
const char* nvmlErrorString(int /*code*/) { return "words of NVML"; }
int nvmlSystemGetDriverVersion(char* text, unsigned /*size*/) {
    return give_text(text, setting("FAKE_DRIVER", "580.178.04"));
}
int nvmlDeviceGetCount_v2(unsigned* count) { return give(count, 1U); }
int nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, void** device) {
    return give(device, static_cast<void*>(device));
}
int nvmlDeviceGetName(void* /*device*/, char* text, unsigned /*size*/) {
    return give_text(text, setting("FAKE_GPU", "NVIDIA H200"));
}
int nvmlDeviceGetPciInfo_v3(void* /*device*/, char* info) { return give_text(info, bus_id); }
int nvmlDeviceGetCudaComputeCapability(void* /*device*/, int* major, int* minor) {
    return give(major, capability() / 10) + give(minor, capability() % 10);
}

int nvmlDeviceGetMemoryInfo(void* /*device*/, unsigned long long* total_and_free) {
    if (behaviour("FAKE_NVML") == "crash-late") {
        std::raise(SIGKILL);
    }
    return give(total_and_free, memory_bytes) + give(total_and_free + 1, memory_bytes / 2);
}

int cuDriverGetVersion(int* version) {
    return behaviour("FAKE_CUDA") == "34" ? stub_library : give(version, number("FAKE_DRIVER_CUDA", "13000"));
}
int cuInit(unsigned /*flags*/) {
    return *setting("CUDA_VISIBLE_DEVICES", "0") == '\0' ? no_device : start("FAKE_CUDA");
}
int cuGetErrorString(int /*code*/, const char** text) { return give<const char*>(text, "words of CUDA"); }
int cuDeviceGetCount(int* count) { return give(count, 1); }
int cuDeviceGet(int* device, int index) { return give(device, index); }
int cuDeviceGetName(char* text, int /*size*/, int /*device*/) {
    return give_text(text, setting("FAKE_GPU", "NVIDIA H200"));
}
int cuDeviceGetPCIBusId(char* text, int /*size*/, int /*device*/) { return give_text(text, bus_id); }
int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) { return give<std::size_t>(bytes, memory_bytes); }

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
    constexpr int major_attribute = 75;
    constexpr int minor_attribute = 76;
    return give(value, attribute == major_attribute   ? capability() / 10
                       : attribute == minor_attribute ? capability() % 10
                                                      : 0);
}
}
