#include "installer/methods.hpp"

#include "installer/linux_site.hpp"
#include "support/shells.hpp"

namespace cudacheck::testing {
namespace {

/// Runs commands with stand-ins for the system's tools.
class LinuxCommands : public LinuxSite {
protected:
    LinuxCommands() {
        machine.system.user.is_root = true;
        home.script("bin/apt-get", "echo \"$*\"");
        home.script("bin/dpkg-query", "cat packages");
        home.file("packages",
                  "cuda-toolkit-12-2\t12.2.2-1\nlibnvidia-compute-535:i386\t535.183.01-0ubuntu1\n"
                  "linux-firmware-nvidia-graphics\t20240318.git3b128b60\nnvidia-container-toolkit\t1.17.8-1\n"
                  "nvidia-driver-535\t535.183.01-0ubuntu1\nsystemd\t355.4-1\n");
    }

    std::string line_with(const std::string& text, std::string_view part) {
        for (const std::string_view line : lines(text)) {
            if (contains(line, part)) {
                return std::string(line);
            }
        }
        return "false";
    }

    ShellHome home;
};

TEST_F(LinuxCommands, RemovingADriverSparesToolkitsAndFirmware) {
    const std::string line = line_with(fix(remedy::RemoveDriver{Origin::DistributionPackage}), "purge");
    EXPECT_EQ(home.sh({line}).out, "purge -y libnvidia-compute-535:i386 nvidia-driver-535\n");
}

TEST_F(LinuxCommands, AnUpgradeRemovesTheOldBranchInTheSameRunAndNothingTheSecondTime) {
    has_driver("535.183.01", Origin::NvidiaPackage, {"nvidia-driver-535"});
    wants_driver(620);
    const std::string line = line_with(plan(), "dpkg-query");
    EXPECT_EQ(home.sh({line}).out, "install -y nvidia-open libnvidia-compute-535:i386- nvidia-driver-535-\n");
    home.file("packages", "nvidia-open\t620.70.06-1\n");
    EXPECT_EQ(home.sh({line}).out, "install -y nvidia-open\n");
}

TEST_F(LinuxCommands, RefreshingTheKeyRetiresOnlyNvidiasEntries) {
    const std::string other = "deb http://archive.example/ubuntu noble main\n";
    const std::string old = "deb https://developer.download.nvidia.com/compute/machine-learning/repos/a/x86_64 /\n";
    const std::string list = home.file("it's.list", other + old);
    const std::string line = line_with(fix(remedy::RefreshAptKey{{list}}), "sed -E");
    home.sh({line, line});
    EXPECT_EQ(home.read("it's.list"), other + "# " + old);
}

TEST_F(LinuxCommands, TheDockerfileIsWrittenAsItIs) {
    selection.method = Method::Docker;
    wants_toolkit("12.6.3");
    selection.driver.version = v("535.183.01");
    const Steps all = steps();
    for (int run = 0; run < 2; ++run) {
        home.sh(scripted(all[all.size() - 2]).all_commands());
    }
    EXPECT_EQ(home.read("cudacheck-image/Dockerfile"), shell::dockerfile(image_recipe(selection, site)));
}

} // namespace
} // namespace cudacheck::testing
