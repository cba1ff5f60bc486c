#include "app/verify/sample.hpp"

#include "cudacheck/core/text.hpp"

#include <fmt/core.h>

namespace cudacheck::verification::sample {

std::string_view source() {
    return R"(// Adds two vectors on each GPU, and checks the sums.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void add(const float* left, const float* right, float* sum, int length) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < length) {
        sum[index] = left[index] + right[index];
    }
}

static void check(cudaError_t status, const char* what) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "CUDA error: %s (%s in %s)\n", cudaGetErrorString(status), cudaGetErrorName(status), what);
        std::exit(1);
    }
}

static void add_on(int gpu) {
    const int length = 4096;
    const int threads = 256;
    const size_t bytes = length * sizeof(float);
    std::vector<float> left(length), right(length), sum(length);
    for (int index = 0; index < length; ++index) {
        left[index] = static_cast<float>(index);
        right[index] = static_cast<float>(index) / 2;
    }

    float* memory = NULL;
    check(cudaSetDevice(gpu), "cudaSetDevice");
    check(cudaMalloc(&memory, 3 * bytes), "cudaMalloc");
    check(cudaMemcpy(memory, left.data(), bytes, cudaMemcpyHostToDevice), "cudaMemcpy");
    check(cudaMemcpy(memory + length, right.data(), bytes, cudaMemcpyHostToDevice), "cudaMemcpy");
    add<<<(length + threads - 1) / threads, threads>>>(memory, memory + length, memory + 2 * length, length);
    check(cudaGetLastError(), "the launch");
    check(cudaMemcpy(sum.data(), memory + 2 * length, bytes, cudaMemcpyDeviceToHost), "cudaMemcpy");
    check(cudaDeviceReset(), "cudaDeviceReset");

    for (int index = 0; index < length; ++index) {
        if (sum[index] != left[index] + right[index]) {
            std::fprintf(stderr, "error: sum %d came back wrong from GPU %d\n", index, gpu);
            std::exit(1);
        }
    }
}

int main() {
    int count = 0;
    check(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
    for (int gpu = 0; gpu < count; ++gpu) {
        add_on(gpu);
    }
    std::printf("passed on %d GPU%s\n", count, count == 1 ? "" : "s");
    return 0;
}
)";
}

std::string cmake_project(const std::vector<ComputeCapability>& gpus) {
    std::vector<std::string> numbers;
    numbers.reserve(gpus.size());
    for (const ComputeCapability& gpu : gpus) {
        numbers.push_back(std::to_string(gpu.number()));
    }
    const std::string architectures =
        gpus.empty() ? "# nvcc's default GPU architecture is used unless CMAKE_CUDA_ARCHITECTURES names yours."
                     : fmt::format(R"(set(CMAKE_CUDA_ARCHITECTURES "{}" CACHE STRING "The GPUs to build for"))",
                                   join(numbers, ";"));
    return fmt::format("# cmake -B build && cmake --build build\n"
                       "cmake_minimum_required(VERSION 3.18)\n{}\n"
                       "project(vector_add LANGUAGES CUDA)\n\nadd_executable(vector_add {})\n",
                       architectures, source_name);
}

bool is_unchanged_cmake_project(const std::string& text) {
    std::vector<ComputeCapability> gpus;
    for (const std::string_view number : split(before(after(text, "ARCHITECTURES \"").value_or(""), "\""), ';')) {
        if (const auto gpu = ComputeCapability::parse("sm_" + std::string(number))) {
            gpus.push_back(*gpu);
        }
    }
    return text == cmake_project(gpus);
}

std::string msbuild_project(const Version& cuda, const std::vector<ComputeCapability>& gpus) {
    std::vector<std::string> targets;
    targets.reserve(gpus.size());
    for (const ComputeCapability& gpu : gpus) {
        targets.push_back(fmt::format("compute_{0},sm_{0}", gpu.number()));
    }
    return fmt::format(R"xml(<?xml version="1.0" encoding="utf-8"?>
<Project DefaultTargets="Build" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <ItemGroup Label="ProjectConfigurations">
    <ProjectConfiguration Include="Release|x64">
      <Configuration>Release</Configuration>
      <Platform>x64</Platform>
    </ProjectConfiguration>
  </ItemGroup>
  <PropertyGroup Label="Globals">
    <WindowsTargetPlatformVersion>10.0</WindowsTargetPlatformVersion>
  </PropertyGroup>
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.Default.props" />
  <PropertyGroup Label="Configuration">
    <ConfigurationType>Application</ConfigurationType>
    <PlatformToolset>$(DefaultPlatformToolset)</PlatformToolset>
  </PropertyGroup>
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.props" />
  <Import Project="$(VCTargetsPath)\BuildCustomizations\CUDA {0}.props" />
  <PropertyGroup>
    <OutDir>$(ProjectDir)msbuild\</OutDir>
  </PropertyGroup>
  <ItemDefinitionGroup>
    <CudaCompile>
      <TargetMachinePlatform>64</TargetMachinePlatform>
      {1}
    </CudaCompile>
    <Link>
      <SubSystem>Console</SubSystem>
      <AdditionalDependencies>cudart_static.lib;%(AdditionalDependencies)</AdditionalDependencies>
    </Link>
  </ItemDefinitionGroup>
  <ItemGroup>
    <CudaCompile Include="{2}" />
  </ItemGroup>
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.targets" />
  <Import Project="$(VCTargetsPath)\BuildCustomizations\CUDA {0}.targets" />
</Project>
)xml",
                       cuda.series().str(),
                       gpus.empty() ? "" : "<CodeGeneration>" + join(targets, ";") + "</CodeGeneration>", source_name);
}

} // namespace cudacheck::verification::sample
