#pragma once

#include "cudacheck/model/machine.hpp"
#include "support/tables.hpp"

#include <string>

namespace cudacheck::testing {

inline const std::string cuda_12_1 = R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.1)";
inline const std::string community_2022 = R"(C:\Program Files\Microsoft Visual Studio\2022\Community)";

inline Compiler toolset_in_community(const std::string& version) {
    return {CompilerKind::Msvc, v(version),
            community_2022 + R"(\VC\Tools\MSVC\)" + version + R"(\bin\Hostx64\x64\cl.exe)"};
}

/// A Windows laptop with nothing to report, seen from a developer prompt: CUDA 12.1, cuDNN 8.8.1 and MSVC 14.35.
inline Machine sound_windows_machine() {
    Machine machine;
    machine.system = {.family = OsFamily::Windows, .id = "windows", .version = v("11")};
    machine.system.arch = CpuArch::X86_64;
    machine.system.user.home = R"(C:\Users\user)";
    Gpu gpu{.name = "GeForce RTX 4060 Laptop GPU", .capability = ComputeCapability{8, 9}};
    gpu.listed_by_driver = true;
    machine.gpus = {{gpu}, true};
    machine.driver.version = v("531.14");
    machine.driver.cuda = v("12.1");
    machine.driver.cuda_init.outcome = DriverCall::Outcome::Succeeded;

    Toolkit toolkit{.version = v("12.1.66"), .path = cuda_12_1, .nvcc = cuda_12_1 + R"(\bin\nvcc.exe)"};
    toolkit.library_folder = cuda_12_1 + R"(\bin)";
    toolkit.loadable = true;
    toolkit.active = true;
    toolkit.origin = Origin::Exe;
    toolkit.has_msbuild_files = true;
    machine.toolkits = {{toolkit}, true};
    machine.variables = {{{"CUDA_PATH", cuda_12_1}}, true};

    Cudnn cudnn{.header_version = v("8.8.1"), .library_version = v("8.8.1"), .path = toolkit.library_folder};
    cudnn.loadable = true;
    cudnn.has_import_library = true;
    machine.cudnns = {{cudnn}, true};

    machine.compilers = {{toolset_in_community("14.35.32215")}, true};
    machine.compilers.items[0].is_default = true;
    VisualStudio studio{"Visual Studio Community 2022", v("17.5.33530.505"), community_2022};
    studio.default_toolset = v("14.35.32215");
    studio.build_customizations = studio.msbuild_targets() + R"(\BuildCustomizations)";
    studio.cuda_integrations = {{v("12.1")}, true};
    machine.windows.studios = {{studio}, true};
    machine.windows.stored_path.complete = true;
    machine.windows.stored_cuda_path = cuda_12_1;
    machine.windows.watchdog_seconds = 2;
    machine.windows.zlibwapi = std::string(R"(C:\Windows\System32\zlibwapi.dll)");
    return machine;
}

} // namespace cudacheck::testing
