#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/host/writable_host.hpp"
#include "support/program.hpp"
#include "support/wine_prefix.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

const std::string studio = "Program Files/Microsoft Visual Studio/2022/Community";
const std::string customizations = studio + "/MSBuild/Microsoft/VC/v170/BuildCustomizations";

/// A made-up PC: the driver in System32, the rest below a scratch Program Files.
class WindowsPc : public InWinePrefix {
protected:
    void add_driver(const std::string& driver, int cuda_major, int cuda_minor, const std::string& gpu, int major,
                    int minor) {
        const auto disk = make_native_writable_host();
        place_fake_tool(system_file("nvidia-smi.exe"));
        ASSERT_TRUE(disk->write(system_file("nvidia-smi.exe.query-gpu"),
                                fmt::format("index, name, pci.bus_id, driver_version, memory.total [MiB]\r\n"
                                            "0, {}, 00000000:01:00.0, {}, 8188 MiB\r\n",
                                            gpu, driver)));
        ASSERT_TRUE(
            disk->write(system_file("nvcuda.dll"), *read_input(built_file("tests/fake_nvcuda.dll"), 1U << 30U)));
        box.set("FAKE_CUDA", std::to_string(cuda_major * 1000 + cuda_minor * 10));
        box.set("FAKE_GPU", gpu);
        box.set("FAKE_MAJOR", std::to_string(major));
        box.set("FAKE_MINOR", std::to_string(minor));
    }

    void add_toolkit(const std::string& series, const std::string& nvcc) {
        toolkit = "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v" + series;
        place_fake_tool(box.path(toolkit + "/bin/nvcc.exe"));
        box.file(toolkit + "/bin/nvcc.exe.version",
                 fmt::format("nvcc: NVIDIA (R) Cuda compiler driver\r\nCuda compilation tools, release {}, V{}\r\n",
                             series, nvcc));
        box.file(toolkit + "/bin/cudart64_" + series.substr(0, 2) + ".dll");
        box.file(toolkit + "/include/crt/host_config.h", "#if _MSC_VER < 1910 || _MSC_VER >= 1940\r\n#error -- "
                                                         "unsupported Microsoft Visual Studio version!\r\n#endif\r\n");
        box.file(toolkit + "/extras/visual_studio_integration/MSBuildExtensions/CUDA " + series + ".props");
        box.set("CUDA_PATH", box.path(toolkit));
        box.set("PATH", box.path(toolkit + "/bin"));
    }

    void add_cudnn_8_8_1() const {
        box.file(toolkit + "/bin/cudnn64_8.dll");
        box.file(toolkit + "/bin/zlibwapi.dll");
        box.file(toolkit + "/lib/x64/cudnn.lib");
        box.file(toolkit + "/include/cudnn_version.h",
                 "#define CUDNN_MAJOR 8\r\n#define CUDNN_MINOR 8\r\n#define CUDNN_PATCHLEVEL 1\r\n");
    }

    /// Gives the folder of its cl.exe.
    std::string add_studio(const std::string& version, const std::string& toolset) const {
        const std::string vswhere = "Program Files (x86)/Microsoft Visual Studio/Installer/vswhere.exe";
        place_fake_tool(box.path(vswhere));
        box.file(vswhere + ".all", Json(JsonArray{JsonObject{{"installationPath", box.path(studio)},
                                                             {"installationVersion", version},
                                                             {"productId", "Microsoft.VisualStudio.Product.Community"},
                                                             {"displayName", "Visual Studio Community 2022"}}})
                                       .dump(2));
        box.file(studio + "/VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt", toolset + "\r\n");
        box.file(customizations + "/masm.props");
        return parent_path(box.file(studio + "/VC/Tools/MSVC/" + toolset + "/bin/Hostx64/x64/cl.exe"));
    }

    void add_integration(const std::string& series) const {
        box.file(customizations + "/CUDA " + series + ".props");
        box.file(customizations + "/CUDA " + series + ".targets");
    }

    /// In a developer prompt, and as yet without CUDA's files in Visual Studio.
    void make_laptop(const std::string& studio_version, const std::string& toolset) {
        add_driver("531.14", 12, 1, "NVIDIA GeForce RTX 4060 Laptop GPU", 8, 9);
        add_toolkit("12.1", "12.1.66");
        add_cudnn_8_8_1();
        box.set("PATH", add_studio(studio_version, toolset) + ";" + box.path(toolkit + "/bin"));
    }

    JsonField doctor() {
        report = box.json({"doctor", "--timeout", "120"});
        return JsonField(report);
    }

    /// Without those that depend on the day's date.
    std::vector<std::string> ids(std::string_view severity) const {
        std::vector<std::string> found;
        for (const JsonField& finding : JsonField(report)["findings"].items()) {
            const std::string& id = finding["id"].string();
            if (finding["severity"].string() == severity && id != "driver-end-of-life" && id != "tables-outdated") {
                found.push_back(id);
            }
        }
        return found;
    }

    /// The titles and commands of a finding's fix.
    std::string fix(std::string_view id) const {
        std::string text;
        for (const JsonField& finding : JsonField(report)["findings"].items()) {
            for (const JsonField& step : finding["fix"].items()) {
                if (finding["id"].string() == id) {
                    text += step["title"].string() + "\n" + join(step["commands"].strings(), "\n") + "\n";
                }
            }
        }
        return text;
    }

    Sandbox box;
    std::string toolkit;
    Json report;
};

TEST_F(WindowsPc, ASoundLaptopIsHealthy) {
    make_laptop("17.5.33530.505", "14.35.32215");
    add_integration("12.1");
    const JsonField result = doctor();
    const JsonField machine = result["machine"];
    EXPECT_EQ(result["status"].string(), "ok") << report.dump(2);
    EXPECT_THAT(ids("note"), ElementsAre("display-watchdog"));
    EXPECT_EQ(machine["os"]["id"].string(), "windows");
    EXPECT_EQ(machine["os"]["version"].string(), "10");
    EXPECT_THAT(machine["gpus"].items().at(0)["name"].string(), HasSubstr("RTX 4060 Laptop"));
    EXPECT_EQ(machine["gpus"].items().at(0)["compute_capability"].string(), "8.9");
    EXPECT_EQ(machine["driver"]["version"].string(), "531.14");
    EXPECT_EQ(machine["driver"]["cuda"].string(), "12.1");
    EXPECT_EQ(machine["toolkits"].items().at(0)["version"].string(), "12.1.66");
    EXPECT_TRUE(machine["toolkits"].items().at(0)["active"].boolean());
    EXPECT_EQ(machine["cudnn"].items().at(0)["version"].string(), "8.8.1");
    EXPECT_THAT(machine["unobserved"].items(), IsEmpty());

    const ProcessResult text = box.run({"doctor", "--toolkit", "--strict", "--timeout", "120"});
    EXPECT_EQ(text.code, 0);
    EXPECT_THAT(text.out, AllOf(HasSubstr("Windows 10"), HasSubstr("MSVC 14.35"), Not(HasSubstr("\x1b["))));
}

TEST_F(WindowsPc, VisualStudioInstalledAfterCudaLacksTheIntegration) {
    make_laptop("17.5.33530.505", "14.35.32215");
    doctor();
    EXPECT_THAT(ids("error"), IsEmpty());
    EXPECT_THAT(ids("warning"), ElementsAre("vs-integration-missing"));
    EXPECT_THAT(fix("vs-integration-missing"),
                AllOf(HasSubstr("Copy-Item"),
                      HasSubstr(R"(v12.1\extras\visual_studio_integration\MSBuildExtensions\*)"),
                      HasSubstr(box.path(customizations))));
}

TEST_F(WindowsPc, Toolset1440IsTooNewForCuda121) {
    make_laptop("17.10.35013.160", "14.40.33807");
    add_integration("12.1");
    doctor();
    EXPECT_THAT(ids("error"), ElementsAre("host-compiler-unsupported"));
    EXPECT_THAT(fix("host-compiler-unsupported"), AllOf(HasSubstr("VC.14.39.17.9.x86.x64"), HasSubstr(box.path(studio)),
                                                        HasSubstr("-vcvars_ver=14.39"), Not(HasSubstr("Copy-Item"))));
}

TEST_F(WindowsPc, ACompilerThatIsOnlyOffPathIsANoteAndNoneAtAllAnError) {
    add_driver("512.15", 11, 6, "NVIDIA GeForce GTX 1650", 7, 5);
    add_toolkit("11.6", "11.6.124");
    doctor();
    EXPECT_THAT(ids("error"), ElementsAre("host-compiler-missing"));
    EXPECT_THAT(fix("host-compiler-missing"), AllOf(HasSubstr("winget install"), HasSubstr("Workload.VCTools")));

    add_studio("17.1.32328.378", "14.31.31103");
    add_integration("11.6");
    EXPECT_EQ(doctor()["status"].string(), "ok") << report.dump(2);
    EXPECT_THAT(ids("note"), ElementsAre("host-compiler-missing", "display-watchdog"));
    EXPECT_THAT(fix("host-compiler-missing"), HasSubstr(box.path(studio + "/VC/Auxiliary/Build/vcvars64.bat")));
}

TEST_F(WindowsPc, ATerminalOlderThanTheInstallIsToldToOpenANewOne) {
    make_laptop("17.5.33530.505", "14.35.32215");
    add_integration("12.1");
    box.set("PATH", R"(C:\Windows)");
    set_text(R"(HKCU\Environment)", "Path", R"(%ProgramFiles%\NVIDIA GPU Computing Toolkit\CUDA\v12.1\bin)");
    set_number(R"(HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers)", "TdrDelay", 60);
    doctor();
    EXPECT_THAT(ids("warning"), ElementsAre("toolkit-not-on-path"));
    EXPECT_THAT(fix("toolkit-not-on-path"), HasSubstr("Open a new terminal"));
    EXPECT_THAT(ids("note"), IsEmpty());
}

TEST_F(WindowsPc, AGpuWithoutADriverIsFoundOnTheBus) {
    const std::string model = R"(HKLM\SYSTEM\CurrentControlSet\Enum\PCI\VEN_10DE&DEV_2684&SUBSYS_00000000&REV_A1)";
    own_key(model);
    set_text(model + "\\1", "ClassGUID", "{4d36e968-e325-11ce-bfc1-08002be10318}");
    set_text(model + "\\1", "CompatibleIDs", R"(PCI\VEN_10DE&CC_030000)");
    EXPECT_THAT(doctor()["machine"]["gpus"].items().at(0)["name"].string(), HasSubstr("RTX 4090"));
    EXPECT_THAT(ids("error"), ElementsAre("driver-missing"));
    EXPECT_THAT(fix("driver-missing"), Not(HasSubstr("sudo")));
}

TEST_F(WindowsPc, ADriverDllInTheWorkingFolderOrOnPathIsNotLoaded) {
    box.file("nvcuda.dll", *read_input(built_file("tests/fake_nvcuda.dll"), 1U << 30U));
    box.set("PATH", box.path());
    box.set("FAKE_CUDA", "12010");
    EXPECT_FALSE(doctor()["machine"]["driver"]["cuda"].present());
    EXPECT_THAT(ids("error"), ElementsAre("gpu-not-found"));
}

TEST_F(WindowsPc, ACpuTorchIsFoundInAnEnvironmentBelowAChineseUserName) {
    add_driver("560.94", 12, 6, "NVIDIA GeForce RTX 4060 Laptop GPU", 8, 9);
    const std::string venv = "Users/张 伟/venv";
    box.file(venv + "/pyvenv.cfg", "home = C:\\Python312\r\nversion = 3.12.4\r\n");
    box.file(venv + "/Scripts/python.exe");
    box.file(venv + "/Lib/site-packages/pip/__init__.py");
    box.file(venv + "/Lib/site-packages/torch/__init__.py");
    box.file(venv + "/Lib/site-packages/torch/version.py", "__version__ = '2.6.0+cpu'\r\ncuda = None\r\n");
    box.file(venv + "/Lib/site-packages/torch-2.6.0.dist-info/METADATA", "Name: torch\r\nVersion: 2.6.0\r\n");
    report = box.json({"doctor", "--python", box.path(venv), "--framework", "pytorch", "--timeout", "120"});
    EXPECT_THAT(ids("error"), ElementsAre("framework-cpu-build"));
    EXPECT_THAT(fix("framework-cpu-build"), AllOf(HasSubstr("张 伟"), HasSubstr("download.pytorch.org/whl/cu126")));
}

} // namespace
} // namespace cudacheck::testing
