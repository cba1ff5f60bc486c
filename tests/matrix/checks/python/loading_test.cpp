#include "detector/loader/loading.hpp"
#include "support/binaries.hpp"
#include "support/fake_software.hpp"
#include "support/gpu_box.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// PyTorch 2.5.1 for CUDA 12.4, linked as its wheels are.
class Loader : public GpuBox {
protected:
    static constexpr const char* wheel_path = "$ORIGIN/../../nvidia/cuda_runtime/lib:$ORIGIN/../../nvidia/cusparse/lib:"
                                              "$ORIGIN/../../nvidia/cudnn/lib:$ORIGIN/../../nvidia/nccl/lib:$ORIGIN";

    Loader() {
        environment.torch("2.5.1", "cu124", {"nvidia-cudnn-cu12==9.1.0.70", "nvidia-nccl-cu12==2.21.5"});
        environment.cuda_wheels("12.4.127", "9.1.0.70");
        environment.package("nvidia-nccl-cu12", "2.21.5");
        environment.package("nvidia-cusparse-cu12", "12.3.1.170");
        put("torch/lib/libtorch_global_deps.so", {.needed = {"libcudart.so.12"}, .rpath = wheel_path});
        put("torch/lib/libtorch_python.so", {.needed = {"libtorch_cuda.so"}, .rpath = wheel_path});
        torch_code(fatbins(3, "sm_80 sm_90"));
        put("nvidia/cuda_runtime/lib/libcudart.so.12", {.soname = "libcudart.so.12"});
        put("nvidia/nccl/lib/libnccl.so.2", {.exports = {{"ncclCommSplit", 0}}});
        put("nvidia/cusparse/lib/libcusparse.so.12", {.needed = {"libnvJitLink.so.12"},
                                                      .runpath = "$ORIGIN/../../nvjitlink/lib",
                                                      .imports = {"__nvJitLinkComplete_12_4"},
                                                      .needed_version = "libnvJitLink.so.12"});
        put("nvidia/nvjitlink/lib/libnvJitLink.so.12",
            {.soname = "libnvJitLink.so.12", .exports = {{"__nvJitLinkComplete_12_4", 0}}});
        cudnn_in(own("nvidia/cudnn/lib"), 0x090100);
    }

    std::string own(const std::string& relative) const { return environment.site() + "/" + relative; }
    void put(const std::string& relative, const ElfImage& image) const { environment.file(relative, image.bytes()); }

    void torch_code(const std::string& code) const {
        put("torch/lib/libtorch_cuda.so",
            {.needed = {"libcudart.so.12", "libcusparse.so.12", "libcudnn.so.9", "libnccl.so.2"},
             .rpath = wheel_path,
             .exports = {{"_ZN3c104cuda9SetDeviceEa", 0}},
             .imports = {"ncclCommSplit"},
             .fatbins = code});
    }

    void cudnn_in(const std::string& folder, std::uint32_t version) {
        host.file(folder + "/libcudnn.so.9", ElfImage{.runpath = "$ORIGIN", .imports = {"libcudnn_graph"}}.bytes());
        host.file(folder + "/libcudnn_graph.so.9", ElfImage{.exports = {{"cudnn_graph_version", version}}}.bytes());
        host.file(folder + "/libcudnn_ops.so.9", ElfImage{.exports = {{"cudnn_ops_infer_version", version}}}.bytes());
    }

    void on_library_path(const std::string& name, const ElfImage& image) {
        host.file("/opt/old/" + name, image.bytes());
        host.set("LD_LIBRARY_PATH", "/opt/old");
    }

    void onnxruntime() const {
        environment.package("onnxruntime-gpu", "1.22.0");
        put("onnxruntime/capi/libonnxruntime_providers_cuda.so", {.needed = {"libcudart.so.12", "libcudnn.so.9"}});
    }

    /// Those about frameworks. The time limit is out of the way.
    std::vector<std::string> faults() {
        machine = detect(host, embedded_tables(), {.timeout_seconds = 6000});
        findings = check({machine, Needs{}, embedded_tables(), host.date});
        std::erase_if(findings, [](const Finding& finding) { return finding.area != Area::Framework; });
        std::vector<std::string> list;
        for (const Finding& finding : findings) {
            list.push_back(std::string(name_of(finding.severity)) + " " + std::string(name_of(finding.id)));
        }
        return list;
    }

    FakeEnvironment environment{host};
};

TEST_F(Loader, AHealthyEnvironmentShowsItsFilesAndNoFault) {
    EXPECT_THAT(faults(), IsEmpty());
    const auto& loaded = machine.loading.frameworks.at(0).libraries;
    const auto* linker = find_first(loaded, [](const auto& one) { return one.name == "libnvJitLink.so.12"; });
    ASSERT_NE(linker, nullptr);
    EXPECT_EQ(linker->path, own("nvidia/nvjitlink/lib/libnvJitLink.so.12"));
    EXPECT_EQ(linker->found_by, FoundBy::Runpath);
}

TEST_F(Loader, AnOldNvJitLinkOnTheLibraryPathBreaksCusparse) {
    on_library_path("libnvJitLink.so.12", {.exports = {{"__nvJitLinkComplete_12_1", 0}}});
    ASSERT_THAT(faults(), ElementsAre("error cuda-library-shadowed"));
    EXPECT_THAT(evidence(), HasSubstr("because LD_LIBRARY_PATH holds /opt/old"));
    EXPECT_THAT(evidence(), HasSubstr("libcusparse.so.12 needs __nvJitLinkComplete_12_4"));
    EXPECT_THAT(std::get<remedy::EditSearchPath>(findings[0].remedies[0]).remove, ElementsAre("/opt/old"));
}

TEST_F(Loader, APytorchThatPreloadsNvJitLinkIsSafeFromIt) {
    on_library_path("libnvJitLink.so.12", {});
    environment.file("torch/__init__.py", "with open(\"/proc/self/maps\") as f:");
    EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Loader, AForeignLibraryThatServesIsNoFault) {
    on_library_path("libnvJitLink.so.12",
                    {.exports = {{"__nvJitLinkComplete_12_4", 0}}, .defined_version = "libnvJitLink.so.12"});
    EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Loader, AWinnerWithoutTheNeededSymbolVersionIsTold) {
    on_library_path("libnvJitLink.so.12",
                    {.exports = {{"__nvJitLinkComplete_12_4", 0}}, .defined_version = "libnvJitLink.so.13"});
    ASSERT_THAT(faults(), ElementsAre("error cuda-library-shadowed"));
    EXPECT_THAT(evidence(), HasSubstr("needs version libnvJitLink.so.12"));
}

TEST_F(Loader, TheRpathOutranksTheLibraryPathButNotAPreload) {
    on_library_path("libnccl.so.2", {.soname = "libnccl.so.2"});
    EXPECT_THAT(faults(), IsEmpty());
    host.set("LD_PRELOAD", "/opt/old/libnccl.so.2");
    ASSERT_THAT(faults(), ElementsAre("error cuda-library-shadowed"));
    EXPECT_THAT(evidence(), HasSubstr("LD_PRELOAD names it"));
}

TEST_F(Loader, AFolderThatAlsoHoldsTheDriverStaysOnThePath) {
    put("torch/lib/libcaffe2_nvrtc.so", {.needed = {"libcuda.so.1"}});
    on_library_path("libcuda.so.1", {});
    on_library_path("libnvJitLink.so.12", {});
    ASSERT_THAT(faults(), ElementsAre("error cuda-library-shadowed"));
    const auto& edit = std::get<remedy::EditSearchPath>(findings[0].remedies[0]);
    EXPECT_THAT(edit.remove, IsEmpty());
    EXPECT_THAT(edit.prepend, ElementsAre(own("nvidia/nvjitlink/lib")));
}

TEST_F(Loader, AnOlderCudnnsPartsOnTheLibraryPathStopPytorch) {
    cudnn_in("/opt/cudnn", 0x090000);
    host.set("LD_LIBRARY_PATH", "/opt/cudnn");
    ASSERT_THAT(faults(), ElementsAre("error cuda-library-shadowed"));
    EXPECT_THAT(evidence(), HasSubstr("/opt/cudnn/libcudnn_graph.so.9 (9.0.0)"));
}

TEST_F(Loader, ANewerCudnnIsANoteUntilItsPartsDisagree) {
    cudnn_in("/opt/cudnn", 0x090500);
    host.set("LD_LIBRARY_PATH", "/opt/cudnn");
    EXPECT_THAT(faults(), ElementsAre("note cuda-library-shadowed"));
    host.remove("/opt/cudnn/libcudnn_ops.so.9");
    EXPECT_THAT(faults(), ElementsAre("warning cuda-library-shadowed"));
    host.remove("/opt/cudnn/libcudnn_graph.so.9");
    EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Loader, ALibraryGoneFromItsWheelIsMendedByReinstallingThatWheel) {
    host.remove(own("nvidia/cusparse/lib/libcusparse.so.12"));
    ASSERT_THAT(faults(), ElementsAre("error cuda-library-missing"));
    EXPECT_THAT(fix(), HasSubstr("nvidia-cusparse-cu12==12.3.1.170"));
}

TEST_F(Loader, TheLoaderCacheCanStandInForAWheel) {
    host.remove(own("nvidia/cusparse/lib/libcusparse.so.12"));
    host.file("/opt/cuda/libcusparse.so.12", ElfImage{}.bytes());
    host.file("/etc/ld.so.cache", loader_cache({{"libcusparse.so.12", "/opt/cuda/libcusparse.so.12"}}));
    EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Loader, ACutLibraryIsDamaged) {
    environment.file("nvidia/cusparse/lib/libcusparse.so.12", ElfImage{}.bytes().substr(0, 250));
    ASSERT_THAT(faults(), ElementsAre("error cuda-library-missing"));
    EXPECT_THAT(evidence(), HasSubstr("cut short"));
}

TEST_F(Loader, AWheelBelowItsPinIsToldByTheSymbolThatItLacks) {
    host.remove(own("nvidia_nccl_cu12-2.21.5.dist-info"));
    environment.package("nvidia-nccl-cu12", "2.16.5");
    EXPECT_THAT(faults(), IsEmpty());
    put("nvidia/nccl/lib/libnccl.so.2", {});
    ASSERT_THAT(faults(), ElementsAre("error framework-package-mismatch"));
    EXPECT_THAT(fix(), HasSubstr("nvidia-nccl-cu12==2.21.5"));
}

TEST_F(Loader, OnnxRuntimeNeedsAskingToLoadTheEnvironmentsLibraries) {
    onnxruntime();
    ASSERT_THAT(faults(), ElementsAre("note cuda-library-missing"));
    EXPECT_THAT(fix(), HasSubstr("preload_dlls"));
}

TEST_F(Loader, AFaultThatTheTablesTellTooAppearsOnceAndGoesWhenTheFilesAreThere) {
    host.remove(environment.site());
    onnxruntime();
    ASSERT_THAT(faults(), ElementsAre("error cuda-library-missing"));
    EXPECT_THAT(evidence(), HasSubstr("finds no libcudart.so.12"));
    on_library_path("libcudart.so.12", {});
    cudnn_in("/opt/old", 0x090500);
    EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Loader, PytorchsOwnLibraryOutranksTheTablesOnItsGpuCode) {
    torch_code(fatbins(3, "sm_90") + fatbin("sm_89 sm_90"));
    EXPECT_THAT(faults(), ElementsAre("error framework-lacks-gpu-arch"));
}

TEST_F(Loader, AnExtensionBuiltForAnotherPytorchIsToldByItsSymbols) {
    environment.package("flash-attn", "2.7.4.post1");
    const std::string file = "flash_attn_2_cuda.cpython-312-x86_64-linux-gnu.so";
    put(file, {.needed = {"libtorch_cuda.so"}, .imports = {"_ZN3c104cuda9SetDeviceEa", "PyErr_Format"}});
    EXPECT_THAT(faults(), IsEmpty());
    put(file, {.needed = {"libtorch_cuda.so"}, .imports = {"_ZN3c104cuda9SetDeviceEi"}});
    ASSERT_THAT(faults(), ElementsAre("error framework-package-mismatch"));
    EXPECT_THAT(evidence(), HasSubstr("undefined symbol: _ZN3c104cuda9SetDeviceEi"));
}

TEST_F(Loader, AnExtensionForAnotherCudaOrGpuIsTold) {
    environment.package("torchvision", "0.20.1");
    put("torchvision/_C.so", {.needed = {"libcudart.so.11.0"}});
    EXPECT_THAT(faults(), ElementsAre("error framework-package-mismatch"));
    put("torchvision/_C.so", {.needed = {"libcudart.so.12"}, .fatbins = fatbin("sm_75")});
    EXPECT_THAT(faults(), ElementsAre("warning framework-lacks-gpu-arch"));
    put("torchvision/_C.so", {.needed = {"libcudart.so.12"}, .fatbins = fatbin("sm_75 compute_75")});
    EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Loader, WithNoTimeLeftNothingIsObserved) {
    faults();
    std::vector<InstalledFramework> frameworks = machine.frameworks.items;
    frameworks[0].code.reset();
    const auto binaries =
        read_installed_binaries(host, embedded_tables(), *machine.python, machine.packages, frameworks, 0);
    EXPECT_FALSE(binaries.complete);
    EXPECT_THAT(binaries.loading.frameworks, IsEmpty());
    EXPECT_FALSE(frameworks[0].code);
}

TEST(WindowsLoader, SearchesTheOwnFolderThenTheSystemThenPath) {
    FakeHost host;
    host.id.family = OsFamily::Windows;
    host.id.working_folder = "C:\\work";
    host.set("PATH", "C:\\old;C:\\CUDA\\bin");
    const std::string capi = "C:\\env\\Lib\\site-packages\\onnxruntime\\capi\\";
    host.file(capi + "onnxruntime_providers_cuda.dll",
              dll({"cudart64_12.dll", "CUBLAS64_12.DLL", "cufft64_11.dll", "cudnn64_9.dll"}, fatbin("sm_86")));
    for (const std::string& path :
         {capi + "cudart64_12.dll", std::string("C:\\old\\cudart64_12.dll"),
          std::string("C:\\Windows\\System32\\cublas64_12.dll"), std::string("C:\\old\\cublas64_12.dll"),
          std::string("C:\\CUDA\\bin\\cufft64_11.dll")}) {
        host.file(path, dll());
    }
    const PythonEnvironment python{.executable = "C:\\env\\Scripts\\python.exe",
                                   .prefix = "C:\\env",
                                   .site_folders = {"C:\\env\\Lib\\site-packages"}};
    std::vector<InstalledFramework> frameworks{{framework_named("onnxruntime")}};
    const auto binaries = read_installed_binaries(host, embedded_tables(), python, {}, frameworks, 600);
    std::vector<std::string> found;
    for (const LoadedLibrary& library : binaries.loading.frameworks.at(0).libraries) {
        found.emplace_back(library.path.empty() ? "none" : name_of(library.found_by));
    }
    EXPECT_THAT(found, ElementsAre("program-folder", "system-folder", "PATH", "none"));
    EXPECT_EQ(frameworks[0].code.value().sass.at(0).sass_name(), "sm_86");
}

} // namespace
} // namespace cudacheck::testing
