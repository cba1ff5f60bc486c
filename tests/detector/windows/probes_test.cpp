#include "cudacheck/core/json.hpp"
#include "detector/windows/probes.hpp"
#include "support/fake_host.hpp"
#include "support/tables.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string vswhere = R"(C:\Program Files (x86)\Microsoft Visual Studio\Installer\vswhere.exe)";
const std::string build_tools = R"(C:\Program Files (x86)\Microsoft Visual Studio\2022\BuildTools)";
const std::string machine_variables = R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment)";
const std::string graphics = R"(HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers)";
const std::string rtx_4090 = R"(PCI\VEN_10DE&DEV_2684&SUBSYS_00000000&REV_A1\4&1)";

struct FakeWindows : FakeHost {
    std::vector<PnpDevice> devices;

    FakeWindows() {
        id = {.family = OsFamily::Windows,
              .kernel = "10.0.22631",
              .executable = R"(C:\cudacheck.exe)",
              .working_folder = R"(C:\work)"};
        set("PATH", R"(C:\Windows\System32)");
    }
    Result<std::vector<PnpDevice>> pci_devices() const override { return devices; }
};

class WindowsProbes : public ::testing::Test {
protected:
    Machine look() const { return detect(host, embedded_tables(), {.timeout_seconds = 300}); }

    void remember_device(const std::string& id, const std::string& pci_class) {
        const std::string key = R"(HKLM\SYSTEM\CurrentControlSet\Enum\)" + id;
        host.registry(key, "CompatibleIDs", "PCI\\VEN_10DE\nPCI\\CC_" + pci_class);
        host.registry(key, "LocationInformation",
                      R"(@System32\drivers\pci.sys,#65536;PCI 总线 %1、设备 %2、功能 %3;(59,0,0))");
        host.registry(key, "Driver", R"({4d36e968}\0001)");
    }

    void add_device_driver(const std::string& provider, const std::string& version) {
        const std::string key = R"(HKLM\SYSTEM\CurrentControlSet\Control\Class\{4d36e968}\0001)";
        host.registry(key, "ProviderName", provider);
        host.registry(key, "DriverDesc", provider + " Adapter");
        host.registry(key, "DriverVersion", version);
    }

    static Json instance(const std::string& product, const std::string& path) {
        return JsonObject{{"installationPath", path},
                          {"installationVersion", "17.14.36015.10"},
                          {"productId", "Microsoft.VisualStudio.Product." + product},
                          {"displayName", "Visual Studio 生成工具 2022"}};
    }

    void add_toolset(const std::string& version) {
        host.file(build_tools + R"(\VC\Tools\MSVC\)" + version + R"(\bin\Hostx64\x64\cl.exe)");
    }

    FakeWindows host;
};

TEST(WindowsDriverVersion, IsTheLastFiveDigits) {
    EXPECT_EQ(windows::nvidia_driver_version("32.0.15.6094")->str(), "560.94");
    EXPECT_EQ(windows::nvidia_driver_version("32.0.16.2101")->str(), "621.01");
    EXPECT_EQ(windows::nvidia_driver_version("31.0.15.5222")->str(), "552.22");
    EXPECT_EQ(windows::nvidia_driver_version("26.21.14.36")->str(), "400.36");
    for (const char* other : {"10.0.22621.1", "31.0.101.4502", "560.94", ""}) {
        EXPECT_FALSE(windows::nvidia_driver_version(other)) << other;
    }
}

TEST_F(WindowsProbes, TheBuildNumberTellsTenFromEleven) {
    const std::string key = R"(HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion)";
    host.registry(key, "ProductName", "Windows 10 Pro");
    host.registry(key, "DisplayVersion", "23H2");
    EXPECT_EQ(look().system.name, "Windows 11 23H2");
    host.id.kernel = "10.0.19045";
    EXPECT_EQ(look().system.version, v("10"));
}

TEST_F(WindowsProbes, TheStoredPathIsTheMachinesThenTheUsersExpanded) {
    host.set("SystemRoot", R"(C:\Windows)");
    host.set("CUDA_PATH", R"(C:\old)");
    host.registry(machine_variables, "CUDA_PATH", R"(C:\new)");
    host.registry(machine_variables, "Path", R"(%SystemRoot%;;"%CUDA_PATH%\bin\")");
    host.registry(R"(HKCU\Environment)", "Path", R"(C:\100%;C:\%UNSET%\x)");
    const WindowsFacts facts = look().windows;
    EXPECT_THAT(facts.stored_path.items,
                ElementsAre(R"(C:\Windows)", R"(C:\new\bin)", R"(C:\100%)", R"(C:\%UNSET%\x)"));
    EXPECT_TRUE(facts.stored_cuda_path.is(R"(C:\new)"));
}

TEST_F(WindowsProbes, TheWatchdogHasTwoSecondsUnlessTheRegistrySaysOtherwise) {
    EXPECT_TRUE(look().windows.watchdog_seconds.is(2));
    host.registry(graphics, "TdrDelay", "30");
    EXPECT_TRUE(look().windows.watchdog_seconds.is(30));
    host.registry(graphics, "TdrLevel", "0");
    EXPECT_TRUE(look().windows.watchdog_seconds.is_absent());
}

TEST_F(WindowsProbes, AGpuWithoutNvidiasDriverIsNamedByItsId) {
    const std::string sound = R"(PCI\VEN_10DE&DEV_22BA\4&2)";
    remember_device(rtx_4090, "0300");
    remember_device(sound, "0403");
    add_device_driver("Microsoft", "10.0.22621.1");
    host.devices = {{rtx_4090}, {sound}, {R"(PCI\VEN_8086&DEV_2684\3&1)"}};
    const Machine machine = look();
    ASSERT_EQ(machine.gpus.items.size(), 1U);
    EXPECT_THAT(machine.gpus.items[0].name, HasSubstr("RTX 4090"));
    EXPECT_EQ(machine.gpus.items[0].bus_id, "0000:3b:00.0");
    EXPECT_FALSE(machine.driver.version.is_present());
}

TEST_F(WindowsProbes, AStoppedGpuStillTellsItsDriver) {
    remember_device(rtx_4090, "0300");
    add_device_driver("NVIDIA", "32.0.15.6094");
    host.devices = {{rtx_4090, 43}};
    const Machine machine = look();
    EXPECT_TRUE(machine.driver.version.is(v("560.94")));
    EXPECT_EQ(machine.windows.device_problems.at(0).code, 43);
}

TEST_F(WindowsProbes, ARemovedGpuIsNoGpuAndMattersOnlyWhenNoneIsPresent) {
    const std::string old_card = R"(PCI\VEN_10DE&DEV_1B06\4&9)";
    remember_device(old_card, "0300");
    EXPECT_TRUE(look().gpus.is_known_empty());
    EXPECT_EQ(look().windows.device_problems.at(0).code, DeviceProblem::not_connected);
    remember_device(rtx_4090, "0300");
    host.devices = {{rtx_4090}};
    EXPECT_TRUE(look().windows.device_problems.empty());
}

TEST_F(WindowsProbes, NvidiaSmiIsFoundInTheOldNvsmiFolder) {
    host.program(R"(C:\Program Files\NVIDIA Corporation\NVSMI\nvidia-smi.exe)",
                 "name, driver_version\r\nGeForce GTX 1080 Ti, 441.22\r\n");
    EXPECT_TRUE(look().driver.version.is(v("441.22")));
}

TEST_F(WindowsProbes, VswhereGivesEachStudioWithItsToolsetsAndIntegrations) {
    host.program(vswhere, Json(JsonArray{instance("Ssms", R"(C:\Ssms)"), instance("BuildTools", build_tools)}).dump());
    add_toolset("14.39.33519");
    add_toolset("14.44.35207");
    host.folder(build_tools + R"(\VC\Tools\MSVC\14.42.34433\lib)");
    host.file(build_tools + R"(\VC\Auxiliary\Build\Microsoft.VCToolsVersion.default.txt)", "14.39.33519\r\n");
    for (const char* name : {"CUDA 12.1.props", "CUDA 12.1.targets", "CUDA 12.1.Version.props", "CUDA 11.8.props"}) {
        host.file(build_tools + R"(\MSBuild\Microsoft\VC\v170\BuildCustomizations\)" + name);
    }
    const Machine machine = look();
    ASSERT_EQ(machine.windows.studios.items.size(), 1U);
    const VisualStudio& studio = machine.windows.studios.items[0];
    EXPECT_TRUE(studio.is_build_tools);
    EXPECT_EQ(studio.default_toolset, v("14.39.33519"));
    EXPECT_THAT(studio.cuda_integrations.items, ElementsAre(v("12.1")));
    ASSERT_EQ(machine.compilers.items.size(), 2U);
    EXPECT_EQ(machine.compilers.items[0].version, v("14.44.35207"));
    EXPECT_FALSE(machine.compilers.items[0].is_default);
}

TEST_F(WindowsProbes, ABrokenVswhereLeavesTheSearchIncompleteAndAMissingOneDoesNot) {
    EXPECT_TRUE(look().compilers.is_known_empty());
    add_toolset("14.44.35207");
    for (const char* answer : {"", "{}", "[{\"installationPath\":"}) {
        host.program(vswhere, answer);
        const Machine machine = look();
        EXPECT_FALSE(machine.compilers.complete);
        EXPECT_EQ(machine.compilers.items.size(), 1U);
    }
}

TEST_F(WindowsProbes, ACompilerOutsideVisualStudioIsReadFromItsTranslatedBanner) {
    host.set("PATH", R"(D:\msvc)");
    host.program(R"(D:\msvc\cl.exe)", [](const Command&) {
        return ProcessResult{.err = "用于 x64 的 Microsoft (R) C/C++ 优化编译器 19.38.33130 版\r\n"};
    });
    const Compiler compiler = look().compilers.items.at(0);
    EXPECT_EQ(compiler.version, v("14.38"));
    EXPECT_TRUE(compiler.is_default);
}

TEST_F(WindowsProbes, ToolkitsComeFromTheDefaultFolderTheRegistryAndTheirVariablesEachOnce) {
    const auto add = [&](const std::string& root, const std::string& version) {
        host.program(root + R"(\bin\nvcc.exe)",
                     "Cuda compilation tools, release " + version + ", V" + version + ".1\r\n");
    };
    const std::string usual = R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v13.0)";
    add(usual, "13.0");
    host.file(usual + R"(\bin\x64\cudart64_13.dll)");
    add(R"(D:\CUDA\v12.1)", "12.1");
    // No variable names it, so its nvcc is only read.
    host.file(R"(D:\CUDA\v12.1\version.json)", R"({"cuda_nvcc": {"version": "12.1.66"}})");
    add(R"(E:\CUDA\v11.8)", "11.8");
    host.registry(R"(HKLM\SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA\v12.1)", "InstallDir",
                  R"(D:\CUDA\v12.1\)");
    host.set("CUDA_PATH_V11_8", R"(E:\CUDA\v11.8)");
    host.set("PATH", lowercase(usual) + R"(\bin)");
    const std::vector<Toolkit> toolkits = look().toolkits.items;
    ASSERT_EQ(toolkits.size(), 3U);
    EXPECT_TRUE(toolkits[0].active && toolkits[0].loadable.is(false) && toolkits[0].has_msbuild_files.is(false));
    EXPECT_EQ(toolkits[1].version, v("12.1.66"));
    EXPECT_EQ(toolkits[2].version, v("11.8.1"));
}

TEST_F(WindowsProbes, CudnnsInstallerKeepsABuildForEachCuda) {
    const std::string root = R"(C:\Program Files\NVIDIA\CUDNN\v9.20)";
    host.file(root + R"(\bin\12.9\x64\cudnn64_9.dll)");
    host.file(root + R"(\lib\12.9\x64\cudnn.lib)");
    host.file(root + R"(\include\12.9\cudnn_version.h)",
              "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 20\n#define CUDNN_PATCHLEVEL 0\n");
    host.file(root + R"(\bin\13.2\cudnn64_9.dll)");
    const std::vector<Cudnn> cudnns = look().cudnns.items;
    ASSERT_EQ(cudnns.size(), 2U);
    EXPECT_EQ(cudnns[0].version(), v("9.20.0"));
    EXPECT_TRUE(cudnns[0].cuda_major == 12 && cudnns[0].loadable.is(false) && cudnns[0].has_import_library.is(true));
    EXPECT_TRUE(cudnns[1].cuda_major == 13 && cudnns[1].has_import_library.is(false));
}

TEST_F(WindowsProbes, PythonIsTheLaunchersNewestUnlessTheFolderBringsItsOwn) {
    for (const std::string minor : {"9", "12"}) {
        const std::string folder = R"(C:\Python3)" + minor;
        host.file(folder + R"(\python.exe)");
        host.file(folder + R"(\python3)" + minor + ".dll");
        host.registry(R"(HKCU\Software\Python\PythonCore\3.)" + minor + R"(\InstallPath)", "", folder);
    }
    EXPECT_EQ(look().python->version, v("3.12"));
    host.set("PY_PYTHON", "3.9");
    EXPECT_EQ(look().python->version, v("3.9"));
    for (const char* name : {"python.exe", "python311.dll", "python311._pth"}) {
        host.file(std::string(R"(C:\work\python_embeded\)") + name);
    }
    EXPECT_EQ(look().python->kind, PythonEnvironment::Kind::Embedded);
}

} // namespace
} // namespace cudacheck::testing
