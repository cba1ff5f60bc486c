#include "detector/gpu/nvidia_smi_text.hpp"

#include "cudacheck/model/driver_codes.hpp"
#include "detector/system/system_text.hpp"
#include "support/tables.hpp"

#include <gtest/gtest.h>

namespace cudacheck::testing {
namespace {

TEST(NvidiaSmiTable, OfTheOldestLayoutIsRead) {
    const SmiReport report = parse_nvidia_smi(R"(
| NVIDIA-SMI 2.285.05   Driver Version: 285.05.33      |
| Nb.  Name                     | Bus Id        Disp.  | Volatile ECC SB / DB |
| 0.  Tesla M2090               | 0000:02:00.0  Off    |         0          0 |
|  N/A    N/A  P0    77W / 225W |   0%    9MB / 5375MB |    0%     E. Thread  |
)");
    EXPECT_EQ(report.driver, v("285.05.33"));
    EXPECT_FALSE(report.cuda);
    ASSERT_EQ(report.gpus.size(), 1U);
    EXPECT_EQ(report.gpus[0].name, "Tesla M2090");
    EXPECT_EQ(report.gpus[0].free_memory_mib, 5366);
    EXPECT_TRUE(report.gpus[0].exclusive_mode.is(true));
}

TEST(NvidiaSmiTable, GivesTheKernelDriverAndNotTheToolsOwnVersion) {
    const SmiReport report =
        parse_nvidia_smi("| NVIDIA-SMI 620.67.01   KMD Version: 621.01   CUDA UMD Version: 13.5 |");
    EXPECT_EQ(report.tool, v("620.67.01"));
    EXPECT_EQ(report.driver, v("621.01"));
    EXPECT_EQ(report.cuda, v("13.5"));
}

TEST(NvidiaSmiTable, OfWindowsIsToldByItsDriverModel) {
    const SmiReport report = parse_nvidia_smi("|   0  GeForce GTX 108... WDDM  | 00000000:0A:00.0  On |   N/A |\r\n"
                                              "| 23%  35C  P8  9W / 250W |  500MiB / 11264MiB | 0%  Default |\r\n"
                                              "GPU 0: GeForce GTX 1080 Ti (UUID: GPU-1)\r\n");
    EXPECT_TRUE(report.windows);
    ASSERT_EQ(report.gpus.size(), 1U);
    EXPECT_EQ(report.gpus[0].name, "GeForce GTX 1080 Ti");
    EXPECT_EQ(report.gpus[0].bus_id, "0000:0a:00.0");
    EXPECT_TRUE(report.gpus[0].drives_display.is(true));
}

TEST(NvidiaSmiTable, GivesMigInstancesAndProcessesToTheirGpu) {
    const SmiReport report = parse_nvidia_smi(R"(
GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-aa)
  MIG 3g.20gb     Device  0: (UUID: MIG-bb)
  MIG 1g.5gb      Device  1: (UUID: MIG-cc)
|   0  NVIDIA A100-SXM...  On   | 00000000:07:00.0 Off |                   On |
| N/A   30C    P0    50W / 400W |                  N/A |     N/A      Default |
|                               |                      |              Enabled |
| MIG devices:                                                                |
|  0    1   0   0  |     20MiB / 20096MiB | 42      0 |  3   0    2    0    0 |
|                  |      0MiB / 32767MiB |           |                       |
|  0    9   0   1  |      6MiB /  4864MiB | 14      0 |  1   0    0    0    0 |
| Processes:                                                                  |
|    0    1    0       812      C   python                              10MiB |
|    0  N/A  N/A       700      G   Xorg                                 4MiB |
)");
    ASSERT_EQ(report.gpus.size(), 1U);
    const Gpu& gpu = report.gpus[0];
    EXPECT_TRUE(gpu.process_count.is(1));
    ASSERT_EQ(gpu.mig_instances.items.size(), 2U);
    EXPECT_EQ(gpu.mig_instances.items[1].uuid, "MIG-cc");
    EXPECT_EQ(gpu.mig_instances.items[1].memory_mib, 4864);
}

TEST(NvidiaSmiQuery, IsReadByItsHeadings) {
    const SmiReport report = parse_nvidia_smi(R"(
Driver Version                : 615.71.09 [Deprecated; will be removed in CUDA 14.0. Use KMD Version instead]
CUDA UMD Version              : 13.4
GPU 00000000:3B:00.0
    Product Name              : NVIDIA L4
    PCI
        Device Id             : 0x27B810DE
    FB Memory Usage
        Total                 : 23034 MiB
    BAR1 Memory Usage
        Total                 : 32768 MiB
GPU 00000000:3C:00.0
    Product Name              : NVIDIA L4
)");
    EXPECT_EQ(report.driver, v("615.71.09"));
    EXPECT_EQ(report.cuda, v("13.4"));
    ASSERT_EQ(report.gpus.size(), 2U);
    EXPECT_EQ(report.gpus[0].memory_mib, 23034);
    EXPECT_EQ(report.gpus[0].pci_device_id, 0x27b8);
}

TEST(NvidiaSmiCsv, LeavesOutWhatIsNotAvailable) {
    const SmiReport report = parse_nvidia_smi("name, driver_version, compute_cap, memory.total [MiB]\n"
                                              "NVIDIA GB10, 580.95.05, 12.1, [N/A]\n"
                                              "NVIDIA GB10, 580.95.05, [N/A], 100 MiB\n");
    ASSERT_EQ(report.gpus.size(), 2U);
    EXPECT_EQ(report.gpus[0].capability, (ComputeCapability{12, 1}));
    EXPECT_FALSE(report.gpus[0].memory_mib);
    EXPECT_FALSE(report.gpus[1].capability);
}

TEST(NvidiaSmiFailure, GetsNvmlsCode) {
    const SmiReport report =
        parse_nvidia_smi("Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 535.104\n");
    EXPECT_EQ(report.failure.value().code, nvml_code::version_mismatch);
    EXPECT_EQ(report.library, v("535.104"));
    EXPECT_FALSE(report.driver);
    EXPECT_EQ(parse_nvidia_smi("No devices were found").failure.value().code, nvml_code::not_found);
}

TEST(NvidiaSmiFailure, OfOneGpuNamesItInEverySpelling) {
    for (const std::string gpu : {"GPU 0000:0B:00.0", "GPU0000:0B:00.0", "GPU1: 0000:0B:00.0"}) {
        const SmiReport report =
            parse_nvidia_smi("Unable to determine the device handle for " + gpu + ": Unknown Error");
        EXPECT_EQ(report.gpus.at(0).bus_id, "0000:0b:00.0") << gpu;
        EXPECT_EQ(report.gpus.at(0).fault, "Unknown Error") << gpu;
    }
}

TEST(NvidiaSmiText, IsNotSeenInOtherText) {
    const SmiReport report =
        parse_nvidia_smi("CUDA Version: 11.8\nCUDA Driver Version : 13000\n| 1 GPU | 12:30:00.5 |\n|\n||\n"
                         "name, size\nfile, 3\nGPU 0:\nGPU 0: busy\n");
    EXPECT_FALSE(report.driver || report.cuda || report.failure);
    EXPECT_TRUE(report.gpus.empty());
}

TEST(OsRelease, OfADerivativeGivesItsBasesCodename) {
    System system;
    read_os_release("NAME='Linux Mint'\r\nID=linuxmint\nID_LIKE=\"ubuntu debian\"\nVERSION_ID=\"22.1\"\n"
                    "UBUNTU_CODENAME=noble\nVERSION_CODENAME=xia\n",
                    system);
    EXPECT_EQ(system.name, "Linux Mint 22.1");
    EXPECT_EQ(system.version, v("22.1"));
    EXPECT_EQ(system.codename, "noble");
    EXPECT_EQ(system.like, (std::vector<std::string>{"ubuntu", "debian"}));
}

} // namespace
} // namespace cudacheck::testing
