#include "support/gpu_box.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class KernelDriver : public GpuBox {
protected:
    void secure_boot() {
        host.file("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c",
                  std::string("\6\0\0\0\1", 5));
        host.file("/var/lib/shim-signed/mok/MOK.der", "our certificate");
        host.file("/sys/firmware/efi/mok-variables/MokListRT", "the vendor's certificate");
    }
    void build_only_for(const std::string& kernel) {
        host.file(in_modules("modules.dep"), "kernel/drivers/platform/x86/nvidia-wmi-ec-backlight.ko:\n");
        host.file("/lib/modules/" + kernel + "/modules.dep", "updates/dkms/nvidia-current.ko:\n");
    }
    void lists_no_gpu() {
        nvml = "library libnvidia-ml.so.1\ncount 0";
        cuda_init = "error 100";
    }
};

TEST_F(KernelDriver, ThatWorksGivesNoFindingAndNeedsNoRepair) {
    EXPECT_THAT(verdicts(), IsEmpty());
    EXPECT_THAT(repairs(), IsEmpty());
    EXPECT_EQ(machine.system.name, "Ubuntu 24.04");
    EXPECT_TRUE(machine.driver.flavour.is(ModuleFlavour::Open));
    EXPECT_EQ(machine.gpus.items.at(0).pci_device_id, 0x2684);
    EXPECT_THAT(verdicts(true), IsEmpty());
}

TEST_F(KernelDriver, ThatAnswersOutranksAKernelThatShowsNothing) {
    for (const char* path : {"/proc", "/dev", slot, modules}) {
        host.remove(path);
    }
    EXPECT_THAT(verdicts(), IsEmpty());
    EXPECT_EQ(machine.gpus.items.size(), 1U);
}

TEST_F(KernelDriver, ThatIsMissingIsNamedWithTheGpuFromItsPciId) {
    uninstall();
    bind("nouveau");
    EXPECT_THAT(verdicts(), ElementsAre("error driver-missing"));
    EXPECT_THAT(evidence(), HasSubstr("RTX 4090"));
    EXPECT_EQ(machine.gpus.items.at(0).capability, (ComputeCapability{8, 9}));
}

TEST_F(KernelDriver, IsMissingWhenOnlyItsLibrariesCameWithAToolkit) {
    uninstall();
    libraries("580.95.05");
    nvml = "error 9 Driver Not Loaded";
    EXPECT_THAT(verdicts(), ElementsAre("error driver-missing"));
}

TEST_F(KernelDriver, IsNotPrescribedWithoutAGpu) {
    unload();
    host.remove(slot);
    EXPECT_THAT(verdicts(), ElementsAre("error gpu-not-found", "error driver-not-loaded < gpu-not-found"));
    EXPECT_THAT(repairs(), IsEmpty());
    EXPECT_FALSE(machine.driver.cuda.is_present());
    uninstall();
    EXPECT_THAT(verdicts(), ElementsAre("error gpu-not-found"));
    EXPECT_THAT(fix(), Not(HasSubstr("driver")));
}

TEST_F(KernelDriver, ThatIsBuiltAndNotLoadedIsLoaded) {
    unload();
    EXPECT_THAT(verdicts(), ElementsAre("error driver-not-loaded"));
    EXPECT_THAT(repairs(), ElementsAre(DriverRepair::LoadModule));
    EXPECT_TRUE(machine.driver.version.is(v("580.95.05")));
    EXPECT_THAT(check({with_working_driver(machine), {}, embedded_tables(), host.date}), IsEmpty());
}

TEST_F(KernelDriver, BuiltOnlyForAnOlderKernelIsBuiltAgain) {
    unload();
    build_only_for("6.8.0-9-generic");
    EXPECT_THAT(verdicts(), ElementsAre("error driver-not-loaded"));
    EXPECT_THAT(evidence(), HasSubstr("only for 6.8.0-9-generic"));
    EXPECT_THAT(repairs(), ElementsAre(DriverRepair::BuildModules));
    host.remove(in_modules("build"));
    EXPECT_THAT(verdicts(),
                ElementsAre("error kernel-headers-missing", "error driver-not-loaded < kernel-headers-missing"));
}

TEST_F(KernelDriver, BuiltOnlyForANewerKernelNeedsARestart) {
    unload();
    build_only_for("6.11.0-3-generic");
    EXPECT_EQ(verdicts().at(0), "error reboot-required");
}

TEST_F(KernelDriver, ThatWorksWithoutHeadersIsWarnedOfOnlyUnderDkms) {
    host.remove(in_modules("build"));
    EXPECT_THAT(verdicts(), ElementsAre("warning kernel-headers-missing"));
    host.remove("/var/lib/dkms");
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(KernelDriver, KeptOutByNouveauSaysSoUnlessItWasJustInstalled) {
    unload();
    bind("nouveau");
    host.file("/proc/stat", "cpu 1\nbtime 1000\n");
    host.info(in_modules("modules.dep")).modified = 900;
    EXPECT_THAT(verdicts(), ElementsAre("error nouveau-active", "error driver-not-loaded < nouveau-active"));
    EXPECT_THAT(repairs(), ElementsAre(DriverRepair::DisableNouveau));
    host.info(in_modules("modules.dep")).modified = 1100;
    EXPECT_EQ(verdicts().at(0), "error reboot-required");
}

TEST_F(KernelDriver, IsNotBlamedOnANouveauThatHoldsNoGpu) {
    unload();
    host.folder("/sys/module/nouveau");
    EXPECT_THAT(verdicts(), ElementsAre("error driver-not-loaded"));
}

TEST_F(KernelDriver, IsBlockedBySecureBootOnlyWhileItsKeyIsNotEnrolled) {
    secure_boot();
    EXPECT_THAT(verdicts(), IsEmpty());
    unload();
    bind("nouveau");
    EXPECT_EQ(verdicts().at(0), "error secure-boot-blocks-driver");
    EXPECT_THAT(repairs(), ElementsAre(DriverRepair::EnrolKey));
    bind("");
    host.file("/sys/firmware/efi/mok-variables/MokListRT", "the vendor's certificate, our certificate");
    EXPECT_THAT(verdicts(), ElementsAre("error driver-not-loaded"));
}

TEST_F(KernelDriver, IsNotBlockedByASecureBootThatTheKernelIgnores) {
    secure_boot();
    unload();
    host.file("/sys/kernel/security/lockdown", "[none] integrity confidentiality\n");
    EXPECT_THAT(verdicts(), ElementsAre("error driver-not-loaded"));
}

TEST_F(KernelDriver, SwitchedOffByPrimeIsSwitchedOnByPrime) {
    host.file("/lib/modprobe.d/blacklist-nvidia.conf", "# This file was generated by nvidia-prime\nblacklist nvidia\n");
    EXPECT_THAT(verdicts(), IsEmpty());
    unload();
    EXPECT_EQ(verdicts().at(0), "error gpu-disabled");
    EXPECT_THAT(fix(), HasSubstr("sudo prime-select on-demand"));
}

TEST_F(KernelDriver, BlacklistedByHandNamesTheFile) {
    unload();
    host.file("/etc/modprobe.d/framebuffer.conf", "blacklist nvidiafb\n# blacklist nvidia\n");
    host.file("/etc/modprobe.d/mine.conf", "install nvidia /bin/false\n");
    EXPECT_THAT(verdicts(), ElementsAre("error driver-not-loaded"));
    EXPECT_THAT(fix(), HasSubstr("mine.conf"));
}

TEST_F(KernelDriver, CannotHaveAGpuThatIsKeptForAVirtualMachine) {
    unload();
    bind("vfio-pci");
    EXPECT_EQ(verdicts().at(0), "error gpu-disabled");
}

TEST_F(KernelDriver, WithProprietaryModulesCannotServeBlackwell) {
    card("0x2b85");
    load("x86_64 Kernel Module  580.95.05");
    lists_no_gpu();
    kernel_log("NVRM: GPU 0000:01:00.0: RmInitAdapter failed! (0x22:0x56:884)\n");
    EXPECT_THAT(verdicts(), ElementsAre("error driver-needs-open-modules"));
    card("0x2684");
    EXPECT_THAT(verdicts(), ElementsAre("error gpu-fault"));
}

TEST_F(KernelDriver, WithOpenModulesCannotServePascal) {
    card("0x1b06");
    unload();
    host.file("/var/lib/dpkg/status", "Package: nvidia-dkms-580-open\nStatus: install ok installed\n");
    EXPECT_EQ(verdicts().at(0), "error driver-needs-proprietary-modules");
    host.file("/var/lib/dpkg/status", "Package: nvidia-dkms-580-open\nStatus: deinstall ok config-files\n\n"
                                      "Package: nvidia-dkms-580\nStatus: install ok installed\n");
    EXPECT_THAT(verdicts(), ElementsAre("error driver-not-loaded"));
}

TEST_F(KernelDriver, PastTheLastBranchOfAGpuHasDroppedIt) {
    card("0x1b06");
    unload();
    libraries("595.58.03");
    EXPECT_EQ(verdicts().at(0), "error driver-dropped-gpu");
    EXPECT_THAT(repairs(), IsEmpty());
}

TEST_F(KernelDriver, BeforeTheFirstBranchOfAGpuIsTooOld) {
    card("0x2b85");
    unload();
    libraries("550.54.14");
    EXPECT_EQ(verdicts().at(0), "error driver-too-old-for-gpu");
    card("0x2684");
    EXPECT_EQ(verdicts().at(0), "error driver-not-loaded");
}

TEST_F(KernelDriver, IsJudgedByItsLogWhenTheTablesDoNotKnowTheGpu) {
    card("0x7f00");
    unload();
    kernel_log("NVRM: The NVIDIA GPU 0000:01:00.0\nNVRM: installed in this system is not supported by the\n");
    EXPECT_EQ(verdicts().at(0), "error driver-too-old-for-gpu");
}

TEST_F(KernelDriver, UpdatedUnderTheRunningModuleNeedsARestart) {
    load("Open Kernel Module for x86_64  570.86.10");
    nvml = "error 18 Driver/library version mismatch";
    cuda_init = "error 804";
    EXPECT_EQ(verdicts().at(0), "error driver-library-mismatch");
    EXPECT_THAT(repairs(), ElementsAre(DriverRepair::Reboot));
    libraries("590.48.01");
    verdicts();
    EXPECT_THAT(repairs(), ElementsAre(DriverRepair::Reinstall));
}

TEST_F(KernelDriver, NeedsAReloadAfterSuspendOnlyIfCudaFails) {
    host.file("/sys/power/suspend_stats/success", "2\n");
    EXPECT_THAT(verdicts(), IsEmpty());
    cuda_init = "error 999 unknown error";
    EXPECT_THAT(verdicts(), ElementsAre("error driver-needs-reload"));
    EXPECT_THAT(fix(), HasSubstr("sudo modprobe -r nvidia_uvm"));
    host.file("/sys/power/suspend_stats/success", "0\n");
    EXPECT_THAT(verdicts(), ElementsAre("error driver-failed"));
    host.remove("/dev/nvidia-uvm");
    EXPECT_THAT(verdicts(), ElementsAre("error driver-not-loaded"));
}

TEST_F(KernelDriver, FromARunfileAndPackagesAtOnceIsAWarning) {
    host.file("/usr/bin/nvidia-uninstall");
    host.file("/var/lib/dpkg/status", "Package: nvidia-container-toolkit\nStatus: install ok installed\n");
    EXPECT_THAT(verdicts(), IsEmpty());
    EXPECT_EQ(machine.driver.origin, Origin::Runfile);
    host.file("/var/lib/dpkg/status",
              "Package: nvidia-open\nStatus: hold ok installed\nMaintainer: NVIDIA <cudatools@nvidia.com>\n");
    EXPECT_THAT(verdicts(), ElementsAre("warning mixed-install-methods"));
    EXPECT_EQ(machine.driver.origin, Origin::NvidiaPackage);
    host.file("/var/lib/dpkg/status", "Package: libnvidia-compute-535\nStatus: install ok installed\n");
    EXPECT_THAT(verdicts(), ElementsAre("warning mixed-install-methods"));
    EXPECT_THAT(fix(), Not(HasSubstr("nvidia-uninstall")));
}

} // namespace
} // namespace cudacheck::testing
