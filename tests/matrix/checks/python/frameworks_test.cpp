#include "support/software_fixture.hpp"

namespace cudacheck::testing {
namespace {

class FrameworkChecks : public SoftwareFixture {
protected:
    FrameworkChecks() { add_gcc(host, "11.4.0"); }
    FakeEnvironment venv{host};
};

TEST_F(FrameworkChecks, AServerWithSeveralFrameworksOnOneCudaIsHealthy) {
    gpus = {"H200"};
    add_cudnn(host, add_active_toolkit(host, "13.0.88"), "9.14.0");
    venv.torch("2.11.0", "cu130",
               {"cuda-toolkit[cublas,cudart]==13.0.2; platform_system == \"Linux\"",
                "nvidia-cudnn-cu13==9.19.0.56; platform_system == \"Linux\""});
    venv.companion("torchvision", "0.26.0", "cu130", {"torch (==2.11.0)"});
    venv.companion("torchaudio", "2.11.0", "cu130");
    venv.cuda_wheels("13.0.96", "9.19.0.56");
    venv.jax("0.11.2", 13);
    venv.package("cupy-cuda13x", "14.2.0", {"numpy<2.6,>=2.0"});
    venv.package("numpy", "2.4.1");
    venv.package("onnxruntime", "1.30.0");
    EXPECT_THAT(verdicts(), IsEmpty());
    need("jax");
    need("cupy");
    needs.toolkit = true;
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(FrameworkChecks, AMissingFrameworkIsAFaultOnlyWhenAskedFor) {
    EXPECT_THAT(verdicts(), IsEmpty());
    need("pytorch");
    EXPECT_THAT(verdicts(), ElementsAre("error framework-missing"));
    host.deny(venv.site());
    EXPECT_TRUE(first().undecided);
}

TEST_F(FrameworkChecks, AReleaseOutsideTheConstraintIsUnmet) {
    venv.torch("2.7.1", "cu126");
    need("pytorch>=2.7");
    EXPECT_THAT(verdicts(), IsEmpty());
    needs.frameworks = {spec_of("pytorch==2.8")};
    EXPECT_THAT(verdicts(), ElementsAre("error requirement-unmet"));
}

TEST_F(FrameworkChecks, ACpuPytorchIsAnErrorBesideAGpuUnasked) {
    venv.torch("2.7.1", "cpu");
    EXPECT_THAT(verdicts(), ElementsAre("error framework-cpu-build"));
    gpus.clear();
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(FrameworkChecks, OtherCpuPackagesAreErrorsOnlyWhenRequested) {
    venv.package("onnxruntime", "1.22.0");
    venv.jax("0.6.2", 0);
    EXPECT_THAT(verdicts(), IsEmpty());
    need("onnxruntime");
    need("jax");
    EXPECT_THAT(verdicts(), ElementsAre("error framework-cpu-build", "error framework-cpu-build"));
}

TEST_F(FrameworkChecks, ABuildForANewerCudaMajorNeedsANewerDriver) {
    venv.torch("2.11.0", "cu130");
    driver = "570.133.07";
    EXPECT_THAT(verdicts(), ElementsAre("error driver-too-old"));
    venv.torch("2.11.0", "cu128");
    EXPECT_THAT(verdicts(), IsEmpty());
    driver = "535.183.01";
    EXPECT_THAT(verdicts(), ElementsAre("note minor-version-compatibility"));
}

TEST_F(FrameworkChecks, ABuildMustHoldCodeForEveryGpu) {
    gpus = {"RTX 4090", "GTX 1080 Ti"};
    venv.torch("2.11.0", "cu130");
    EXPECT_THAT(verdicts(), ElementsAre("error framework-lacks-gpu-arch"));
    venv.torch("2.11.0", "cu126");
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(FrameworkChecks, TheTablesDoNotSpeakForAVendorsBuild) {
    gpus = {"RTX 5090"};
    venv.package("torch", "2.6.0a0+df5bbc0.nv24.11");
    venv.file("torch/version.py", "__version__ = '2.6.0a0+df5bbc0.nv24.11'\ncuda = '12.8'\n");
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(FrameworkChecks, PtxNeedsADriverOfItsOwnCuda) {
    gpus = {"H100"};
    venv.package("tensorflow", "2.18.0");
    venv.file("tensorflow/python/platform/build_info.py",
              "build_info = collections.OrderedDict([('cuda_compute_capabilities', ['sm_70', 'compute_80']), "
              "('cuda_version', '12.5.1'), ('cudnn_version', '9'), ('is_cuda_build', True)])\n");
    venv.cuda_wheels("12.5.82", "9.3.0.75");
    EXPECT_THAT(verdicts(), IsEmpty());
    driver = "535.183.01";
    EXPECT_THAT(verdicts(), ElementsAre("error driver-too-old-for-ptx", "note minor-version-compatibility"));
}

TEST_F(FrameworkChecks, AnEnvironmentsCudnnMustSupportTheGpu) {
    gpus = {"GTX 1080 Ti"};
    venv.jax("0.6.2", 12);
    venv.cuda_wheels("12.9.79", "9.14.0.64");
    EXPECT_THAT(verdicts(), ElementsAre("error cudnn-dropped-gpu"));
}

TEST_F(FrameworkChecks, TensorflowWithoutItsExtraNeedsAMatchingSystem) {
    venv.package("tensorflow", "2.18.0");
    EXPECT_THAT(verdicts(), ElementsAre("note cuda-library-missing"));
    need("tensorflow");
    EXPECT_THAT(verdicts(), ElementsAre("error cuda-library-missing"));
    add_active_toolkit(host, "11.8.89");
    EXPECT_THAT(verdicts(), ElementsAre("error toolkit-framework-mismatch"));
    const std::string root = add_active_toolkit(host, "12.6.85");
    EXPECT_THAT(verdicts(), ElementsAre("error cudnn-missing"));
    add_cudnn(host, root, "8.9.7");
    EXPECT_THAT(verdicts(), ElementsAre("error cudnn-version-mismatch"));
    add_cudnn(host, root, "9.10.2");
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(FrameworkChecks, LibrariesThatTheLoaderDoesNotSearchAreMissing) {
    venv.package("onnxruntime-gpu", "1.20.2");
    const std::string root = add_active_toolkit(host, "12.6.85");
    add_cudnn(host, root, "9.10.2");
    need("onnxruntime");
    EXPECT_THAT(verdicts(), IsEmpty());
    host.unset("LD_LIBRARY_PATH");
    EXPECT_THAT(verdicts(), ElementsAre("error cuda-library-missing"));
    EXPECT_THAT(first_remedy<remedy::EditSearchPath>().prepend, ElementsAre(root + "/lib64"));
}

TEST_F(FrameworkChecks, OnnxRuntimeCannotBorrowTheLibrariesOfAnotherCudaMajor) {
    venv.torch("2.7.1", "cu126", {"nvidia-cudnn-cu12==9.5.1.17"});
    venv.cuda_wheels("12.6.77", "9.5.1.17");
    const std::string record = venv.package("onnxruntime-gpu", "1.22.0");
    EXPECT_THAT(verdicts(), IsEmpty());
    host.remove(record);
    venv.package("onnxruntime-gpu", "1.27.0");
    EXPECT_THAT(verdicts(), ElementsAre("error cuda-library-missing"));
}

TEST_F(FrameworkChecks, PytorchsCudnnPinCanBeTooOldForJax) {
    venv.torch("2.7.1", "cu126", {"nvidia-cudnn-cu12==9.5.1.17"});
    venv.cuda_wheels("12.6.77", "9.5.1.17");
    venv.jax("0.6.2", 12);
    EXPECT_THAT(verdicts(), ElementsAre("error cudnn-version-mismatch"));
    EXPECT_EQ(first_remedy<remedy::Replan>().request.needs.frameworks.size(), 2U);
    venv.package("nvidia-cudnn-cu12", "9.10.2.21");
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(FrameworkChecks, AWheelInstalledWithoutItsDependenciesLacksLibraries) {
    venv.torch("2.7.1", "cu126",
               {"nvidia-cublas-cu12==12.6.4.1", "nvidia-nccl-cu12==2.26.2; platform_system == 'Darwin'"});
    EXPECT_THAT(verdicts(), ElementsAre("error cuda-library-missing"));
    venv.package("nvidia-cublas-cu12", "12.6.4.1");
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(FrameworkChecks, TorchvisionMustBeOfPytorchsRelease) {
    venv.torch("2.7.1", "cu126");
    venv.companion("torchvision", "0.21.0", "cu126", {"torch==2.6.0"});
    EXPECT_THAT(verdicts(), ElementsAre("error framework-package-mismatch"));
    EXPECT_EQ(first_remedy<remedy::ChangePackages>().install.at(0).str(), "torchvision==0.22.1");
    venv.companion("torchvision", "0.21.0", "cu126");
    EXPECT_THAT(verdicts(), ElementsAre("error framework-package-mismatch"));
    venv.companion("torchvision", "0.22.0", "cu126", {"torch==2.7.0"});
    EXPECT_THAT(verdicts(), ElementsAre("warning framework-package-mismatch"));
    venv.companion("torchvision", "0.22.1", "cu128", {"torch==2.7.1"});
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(FrameworkChecks, TorchaudioMustShareEvenCudasMinorVersion) {
    venv.torch("2.7.1", "cu126");
    venv.companion("torchaudio", "2.7.1", "cu128", {"torch==2.7.1"});
    EXPECT_THAT(verdicts(), ElementsAre("error framework-package-mismatch"));
}

TEST_F(FrameworkChecks, ExtensionsMustMatchPytorchsReleaseAndCuda) {
    venv.torch("2.4.1", "cu121");
    venv.package("xformers", "0.0.28.post1", {"torch==2.4.1"});
    venv.file("xformers/cpp_lib.json", R"({"version": {"cuda": 1201, "hip": null}})");
    EXPECT_THAT(verdicts(), IsEmpty());
    venv.torch("2.4.1", "cu118");
    EXPECT_THAT(verdicts(), ElementsAre("error framework-package-mismatch"));
    venv.torch("2.5.1", "cu121");
    EXPECT_THAT(verdicts(), ElementsAre("error framework-package-mismatch"));
}

TEST_F(FrameworkChecks, Numpy2IsTooNewForOldReleases) {
    venv.torch("2.2.2", "cu121");
    venv.package("numpy", "1.26.4");
    EXPECT_THAT(verdicts(), IsEmpty());
    venv.package("numpy", "2.1.0");
    EXPECT_THAT(verdicts(), ElementsAre("warning framework-package-mismatch"));
    EXPECT_EQ(first_remedy<remedy::ChangePackages>().install.at(0).str(), "numpy<2");
}

TEST_F(FrameworkChecks, JaxsPluginMustBeOfJaxlibsVersion) {
    venv.jax("0.6.1", 12);
    venv.cuda_wheels("12.9.79", "9.10.2.21");
    EXPECT_THAT(verdicts(), IsEmpty());
    venv.jax("0.6.2", 0);
    EXPECT_THAT(verdicts(), ElementsAre("error framework-package-mismatch"));
}

TEST_F(FrameworkChecks, TwoPackagesOfOneFrameworkClash) {
    add_cudnn(host, add_active_toolkit(host, "12.6.85"), "9.10.2");
    venv.package("cupy-cuda12x", "13.6.0");
    venv.package("onnxruntime-gpu", "1.22.0");
    EXPECT_THAT(verdicts(), IsEmpty());
    venv.package("onnxruntime", "1.22.0");
    EXPECT_THAT(verdicts(), ElementsAre("warning framework-package-mismatch"));
    venv.file("onnxruntime/capi/build_and_package_info.py", "package_name = 'onnxruntime'\n");
    venv.package("cupy-cuda13x", "13.6.0");
    EXPECT_THAT(verdicts(), ElementsAre("error framework-package-mismatch", "error framework-package-mismatch"));
}

TEST_F(FrameworkChecks, OfTwoCudnnWheelsOnlyTheOneInUseMustBeIntact) {
    venv.torch("2.11.0", "cu130", {"nvidia-cudnn-cu13==9.19.0.56"});
    host.file(venv.package("nvidia-cudnn-cu13", "9.19.0.56") + "/RECORD",
              "nvidia/cudnn/lib/libcudnn.so.9,sha256=a,3\n");
    host.file(venv.package("nvidia-cudnn-cu12", "9.3.0.75") + "/RECORD", "nvidia/cudnn/lib/libcudnn.so.9,sha256=b,5\n");
    venv.file("nvidia/cudnn/lib/libcudnn.so.9", "new");
    EXPECT_THAT(verdicts(), IsEmpty());
    venv.file("nvidia/cudnn/lib/libcudnn.so.9", "older");
    EXPECT_THAT(verdicts(), ElementsAre("error framework-package-mismatch"));
    EXPECT_THAT(first_remedy<remedy::ChangePackages>().remove, ElementsAre("nvidia-cudnn-cu12", "nvidia-cudnn-cu13"));
    host.remove(venv.site() + "/nvidia");
    EXPECT_THAT(first().evidence[0], HasSubstr("are missing"));
}

TEST_F(FrameworkChecks, NativeWindowsHasNoNewTensorflowAndNoJax) {
    use_windows();
    const FakeEnvironment windows(host, "C:\\venv");
    windows.package("tensorflow", "2.16.1");
    EXPECT_THAT(verdicts(), ElementsAre("note framework-platform-unsupported"));
    need("tensorflow");
    need("jax");
    EXPECT_THAT(verdicts(),
                ElementsAre("error framework-platform-unsupported", "error framework-platform-unsupported"));
}

TEST_F(FrameworkChecks, AJetsonNeedsItsOwnBuildsAndAMacHasNone) {
    host.id.arch = CpuArch::Aarch64;
    venv.torch("2.7.1", "cpu");
    Machine seen = machine();
    seen.system.jetson = v("36.4.0");
    EXPECT_THAT(verdicts(seen), ElementsAre("error framework-platform-unsupported"));
    seen = Machine();
    seen.system.family = OsFamily::Macos;
    EXPECT_THAT(verdicts(seen), IsEmpty());
    need("pytorch");
    EXPECT_THAT(verdicts(seen), ElementsAre("error framework-platform-unsupported"));
}

} // namespace
} // namespace cudacheck::testing
