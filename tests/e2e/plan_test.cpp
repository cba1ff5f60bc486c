#include "support/program.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* paste_without_system =
    "| NVIDIA-SMI 535.183.01   Driver Version: 535.183.01   CUDA Version: 12.2 |\n"
    "GPU 0: NVIDIA GeForce RTX 4090\n"
    "PyTorch version: 2.11.0+cu130\n";

TEST(PlanCommand, AGpuThatComesWithAnArmCpuDecidesTheArchitecture) {
    const Sandbox sandbox;
    for (const char* gpu :
         {"GB10", "DGX Spark", "gh200", "NVIDIA GH200 480GB", "GB200", "sm_121", "Jetson Orin Nano"}) {
        EXPECT_THAT(sandbox.run({"plan", "--os", "ubuntu24.04", "--gpu", gpu}).out,
                    AllOf(HasSubstr("The CPU is aarch64"), Not(HasSubstr("x86_64"))))
            << gpu;
    }
    EXPECT_THAT(sandbox.run({"plan", "--os", "ubuntu24.04", "--gpu", "B200"}).out, HasSubstr("The CPU is x86_64"));
    EXPECT_EQ(sandbox.run({"plan", "--os", "ubuntu24.04", "--gpu", "GH200", "--arch", "x86_64"}).code, 2);
}

TEST(PlanCommand, ABrokenFrameworkThatWasNotAskedForIsNamedWithItsFlag) {
    const Sandbox sandbox;
    const std::string paste = sandbox.file("report.txt", paste_without_system);
    EXPECT_THAT(sandbox.run({"plan", "--from", paste, "--json"}).out, HasSubstr("Add --framework pytorch"));
    EXPECT_THAT(sandbox.run({"plan", "--from", paste, "--json", "--framework", "pytorch"}).out,
                Not(HasSubstr("Add --framework")));
}

TEST(PlanCommand, OsFillsInTheSystemOfAPasteButOverrulesNone) {
    const Sandbox sandbox;
    const std::string paste = sandbox.file("report.txt", paste_without_system);
    EXPECT_THAT(sandbox.run({"plan", "--from", paste, "--os", "rocky9"}).out,
                AllOf(HasSubstr("535.183.01"), HasSubstr("cuda-rhel9.repo")));

    const std::string named =
        sandbox.file("named.txt", std::string(paste_without_system) + "OS: Ubuntu 22.04.4 LTS (x86_64)\n");
    EXPECT_EQ(sandbox.run({"plan", "--from", named, "--os", "ubuntu22.04"}).code, 0);
    for (const char* other : {"ubuntu24.04", "rocky9", "windows11"}) {
        EXPECT_THAT(sandbox.run({"plan", "--from", named, "--os", other}).err,
                    HasSubstr("the paste is from ubuntu 22.04"));
    }

    const std::string snapshot = source_file("tests/snapshot/format_1.json");
    EXPECT_EQ(sandbox.run({"plan", "--from", snapshot, "--os", "rocky9"}).code, 2);
}

} // namespace
} // namespace cudacheck::testing
