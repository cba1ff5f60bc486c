#include "cudacheck/core/lists.hpp"
#include "installer/linux_site.hpp"
#include "support/shells.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// apt-get's stand-in keeps the installed packages in the file `packages`.
class Replacing : public LinuxSite {
protected:
    Replacing() {
        machine.system.user.is_root = true;
        home.file("calls");
        home.file("packages", "ii  nvidia-driver-535 535.183.01-1\nrc  nvidia-utils-470 470.256.02-1\nii  bash 5.2\n");
        home.script("bin/dpkg-query", R"(if [ $# = 1 ]; then cut -c5- ~/packages; else cat ~/packages; fi)");
        home.script("bin/apt-get", R"(echo "$*" >> ~/calls; [ "$1" != download ] || touch "$2.deb")");
        home.script("bin/dpkg", ":");
    }

    Step step_with(std::string_view part) const {
        const Steps all = steps();
        const Step* step =
            find_first(all, [&](const Step& one) { return contains(join(scripted(one).all_commands(), "\n"), part); });
        return step != nullptr ? *step : Step({}, "No step holds it", {});
    }

    ShellHome home;
};

TEST_F(Replacing, TheOldDriversPackagesAreInHandBeforeTheyGoAndComeBackIfTheNewOnesFail) {
    has_driver("535.183.01", Origin::NvidiaPackage, {"nvidia-driver-535"});
    wants_driver(620);
    const shell::Safeguard guard = scripted(step_with("install -y nvidia-open")).safeguard;
    ASSERT_TRUE(home.sh(guard.before).succeeded());
    EXPECT_EQ(home.read("calls"), "download nvidia-driver-535=535.183.01-1\n");

    home.sh(guard.put_back);
    EXPECT_THAT(home.read("calls"), Not(HasSubstr(".deb"))) << "nothing had changed";
    EXPECT_THAT(home.read("calls"), HasSubstr("purge -y nvidia-driver-pinning-620"));
    home.file("packages", "iF  nvidia-open 620.70.06-1\n");
    home.sh({"set +e", replace_all(join(guard.put_back, "\n"), "/usr/bin/nvidia-uninstall", "./nvidia-uninstall")});
    EXPECT_TRUE(in_order(home.read("calls"),
                         {"purge -y nvidia-open", "install -y --allow-downgrades ./cudacheck-old-driver-"}));
}

TEST_F(Replacing, ANewDriverCountsOnlyOnceItsModulesAreBuilt) {
    has_driver("535.183.01", Origin::NvidiaPackage, {"nvidia-driver-535"});
    wants_driver(620);
    const shell::Safeguard guard = scripted(step_with("install -y nvidia-open")).safeguard;
    home.sh(guard.before);
    home.script("bin/modinfo", "echo 535.183.01");
    EXPECT_FALSE(home.sh(guard.after).succeeded());
    home.script("bin/modinfo", "echo 620.70.06; exit 1");
    EXPECT_TRUE(home.sh(guard.after).succeeded());
}

TEST_F(Replacing, ARunfileIsBuiltOnTrialBeforeAnyPackageIsRemoved) {
    has_driver("535.183.01", Origin::Runfile, {"nvidia-driver-535"});
    selection.method = Method::Runfile;
    wants_driver(580);
    EXPECT_TRUE(
        in_order(plan(), {"--extract-only", "kernel-open\" -j", "multi-user.target", "purge", "--silent --dkms"}));
    EXPECT_THAT(join(scripted(step_with("--silent --dkms")).safeguard.put_back, "\n"), HasSubstr("runfile.tar"));
}

TEST_F(Replacing, AToolkitInTheWayIsMovedAfterTheDownloadOrLeftAlone) {
    wants_toolkit("12.6.3");
    machine.toolkits.items = {{.path = "/usr/local/cuda-12.6", .origin = Origin::Runfile}};
    EXPECT_TRUE(in_order(plan(), {"--download-only cuda-toolkit-12-6 && ", "mv -T", "install -y cuda-toolkit-12-6"}));
    selection.method = Method::Runfile;
    machine.toolkits.items[0].origin = Origin::NvidiaPackage;
    EXPECT_THAT(plan(), HasSubstr("--toolkitpath=/usr/local/cuda-12.6.3 "));
    EXPECT_FALSE(removes_any(steps()));
}

TEST_F(Replacing, AnRpmThatWasThereIsNotRemovedByUndo) {
    on("rocky9");
    wants_toolkit("12.6.3");
    selection.method = Method::Dnf;
    const shell::Lines test = scripted(step_with("cuda-toolkit-12-6")).was_there;
    home.script("bin/rpm", ":");
    EXPECT_FALSE(home.sh(test).succeeded());
    home.script("bin/rpm", "echo $2-12.6.3-1.x86_64");
    EXPECT_TRUE(home.sh(test).succeeded());
}

TEST_F(Replacing, DockersRestartNeedsItsOwnConsentAndADockerfileIsKept) {
    selection.method = Method::Docker;
    selection.driver.version = v("580.95.05");
    wants_toolkit("12.6.3");
    EXPECT_TRUE(step_with("restart docker").needs(Consent::StopContainers));
    home.file("cudacheck-image/Dockerfile", "mine");
    ASSERT_TRUE(home.sh(scripted(step_with("mkdir -p cudacheck-image")).all_commands()).succeeded());
    EXPECT_EQ(home.read("cudacheck-image/Dockerfile.~1~"), "mine");
}

} // namespace
} // namespace cudacheck::testing
