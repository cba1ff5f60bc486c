#include "support/gpu_box.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class ModuleDown : public GpuBox {
protected:
    ModuleDown() { host.program("/usr/bin/nvidia-smi", "", 9); }

    /// The calls that start the driver, each of which loads its module.
    std::vector<std::string> starts() const {
        std::vector<std::string> calls;
        for (const Command& command : host.commands()) {
            const std::string& call = command.arguments[command.arguments[0] == host.id.executable ? 2 : 0];
            if (has(spelled("nvml", "cuda-init", "/usr/bin/nvidia-smi"), call)) {
                calls.push_back(call);
            }
        }
        return calls;
    }
};

TEST_F(ModuleDown, IsReportedWithoutStartingTheDriver) {
    unload();
    EXPECT_THAT(verdicts(), ElementsAre("error driver-not-loaded"));
    EXPECT_THAT(verdicts(true), ElementsAre("error driver-not-loaded"));
    host.file("/.dockerenv");
    host.id.is_root = true;
    EXPECT_THAT(verdicts(), ElementsAre("error driver-not-loaded"));
    EXPECT_THAT(starts(), IsEmpty());
}

TEST_F(ModuleDown, IncludesOneThatIsStillTryingToLoad) {
    unload();
    host.file("/sys/module/nvidia/initstate", "coming\n");
    EXPECT_THAT(verdicts(), ElementsAre("warning driver-not-loaded"));
    EXPECT_EQ(status_of(findings), Status::Undecided);
    EXPECT_THAT(fix(), ::testing::Not(::testing::HasSubstr("modprobe")));
    EXPECT_THAT(starts(), IsEmpty());
}

TEST_F(ModuleDown, WhereProgramsLoadItIsUndecided) {
    unload();
    host.program("/usr/bin/nvidia-modprobe", "");
    host.info("/usr/bin/nvidia-modprobe").mode = 04755;
    EXPECT_THAT(verdicts(), ElementsAre("warning driver-not-loaded"));
    EXPECT_EQ(status_of(findings), Status::Undecided);
    EXPECT_THAT(repairs(), ElementsAre(DriverRepair::LoadModule));
    host.file("/etc/modprobe.d/off.conf", "install nvidia /bin/false\n");
    EXPECT_THAT(verdicts(), ElementsAre("error driver-not-loaded"));
    EXPECT_THAT(starts(), IsEmpty());
}

TEST_F(ModuleDown, MeansNothingUnderWslOrOnAJetson) {
    host.remove("/proc/driver/nvidia");
    host.device("/dev/dxg");
    verdicts();
    EXPECT_TRUE(machine.driver.answers());
    host.remove("/dev/dxg");
    host.file("/proc/device-tree/compatible", "nvidia,tegra234");
    verdicts();
    EXPECT_TRUE(machine.driver.answers());
}

TEST_F(ModuleDown, IsNotNvidiaUvmWhichLoadsOnFirstUse) {
    host.remove("/sys/module/nvidia_uvm");
    host.remove("/dev/nvidia-uvm");
    EXPECT_THAT(verdicts(), IsEmpty());
    EXPECT_THAT(starts(), ::testing::UnorderedElementsAre("nvml", "cuda-init"));
}

} // namespace
} // namespace cudacheck::testing
