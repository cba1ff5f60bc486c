#include "cudacheck/tables/drivers.hpp"
#include "cudacheck/tables/frameworks.hpp"
#include "cudacheck/tables/gpus.hpp"
#include "cudacheck/tables/toolkits.hpp"
#include "support/tables.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

namespace cudacheck::testing {
namespace {

const GpuModelTable& gpus() { return embedded_tables().get<GpuModelTable>(); }

std::string capabilities_of(std::string_view name) {
    std::vector<std::string> found;
    for (const ComputeCapability capability : gpus().by_name(name).value_or(GpuModel{}).capabilities) {
        found.push_back(capability.str());
    }
    return join(found, " ");
}

void expect_capabilities(std::initializer_list<std::pair<std::string_view, std::string_view>> cases) {
    for (const auto& [name, expected] : cases) {
        EXPECT_EQ(capabilities_of(name), expected) << name;
    }
}

const FrameworkBuild& build_of(const Framework& framework, std::string_view version, std::string_view build,
                               OsFamily os = OsFamily::Linux) {
    const auto* row = framework_table(embedded_tables(), framework).find(v(version), build, os, CpuArch::X86_64);
    if (row == nullptr) {
        throw std::out_of_range("no such build");
    }
    return *row;
}

TEST(GpuNames, NamesAreFoundAsPeopleTypeThem) {
    expect_capabilities({{"rtx4090", "8.9"},       {" 4090 ", "8.9"},        {"A100", "8.0"},
                         {"v100", "7.0"},          {"H200", "9.0"},          {"T4", "7.5"},
                         {"L40S", "8.9"},          {"1080 ti", "6.1"},       {"gtx1080ti", "6.1"},
                         {"K80", "3.7"},           {"GB10", "12.1"},         {"A10G", "8.6"},
                         {"rtxa6000", "8.6"},      {"A6000", "8.6"},         {"MX 150", "6.1"},
                         {"RTX 6000 Ada", "8.9"},  {"RTX PRO 6000", "12.0"}, {"rtx4070tisuper", "8.9"},
                         {"RTX 4090 24GB", "8.9"}, {"RTX 4050", "8.9"},      {"Jetson AGX Orin", "8.7"},
                         {"3050", "8.6"}});
}

TEST(GpuNames, NamesAreFoundAsToolsPrintThem) {
    expect_capabilities({{"NVIDIA H100 80GB HBM3", "9.0"},
                         {"NVIDIA GeForce RTX 4060 Laptop GPU", "8.9"},
                         {"Tesla V100-SXM2-16GB", "7.0"},
                         {"Tesla V100-SXM2-32GB-LS", "7.0"},
                         {"NVIDIA A100-SXM4-40GB MIG 1g.5gb", "8.0"},
                         {"NVIDIA A10-24Q", "8.6"},
                         {"GRID T4-16Q", "7.5"},
                         {"GeForce GTX 1070 with Max-Q Design", "6.1"},
                         {"Orin (nvgpu)", "8.7"},
                         {"NVIDIA Thor", "11.0"},
                         {"NVIDIA TITAN X (Pascal)", "6.1"},
                         {"Quadro P3200", "6.1"}});
}

TEST(GpuNames, NeighboursAreToldApart) {
    expect_capabilities({{"A10", "8.6"},
                         {"A1000", "8.6"},
                         {"Quadro RTX 4000", "7.5"},
                         {"RTX 4000 Ada", "8.9"},
                         {"RTX PRO 4000", "12.0"},
                         {"Quadro 4000", "2.0"},
                         {"P100", "6.0"},
                         {"P1000", "6.1"}});
    for (const std::string name : {"T400", "L4", "L40", "A10", "GeForce GTX 1650", "GeForce GTX 1660", "Tesla T4"}) {
        EXPECT_EQ(gpus().by_name(name).value_or(GpuModel{}).name, name);
    }
}

TEST(GpuNames, ANameOfSeveralGenerationsGivesThemAll) {
    expect_capabilities({{"RTX 4000", "7.5 8.9 12.0"}, {"GT 730", "2.1 3.0 3.5"}});
}

TEST(GpuNames, WhatNamesNoModelIsNotGuessed) {
    for (const auto* name : {"", "NVIDIA", "RTX", "Tesla", "80GB", "RTX 9090", "A1", "Radeon RX 580", "A100 H100"}) {
        EXPECT_EQ(capabilities_of(name), "") << name;
    }
}

TEST(GpuNames, ATypoGetsTheNearestName) {
    EXPECT_EQ(gpus().nearest_name("RTX 40900"), "GeForce RTX 4090");
    EXPECT_EQ(gpus().nearest_name("a washing machine"), std::nullopt);
}

TEST(GpuModels, APciIdGivesTheModelOrAtLeastTheChip) {
    EXPECT_EQ(gpus().by_pci_id(0x2684)->name, "GeForce RTX 4090");
    EXPECT_EQ(gpus().by_pci_id(0x2686), nullptr);
    EXPECT_EQ(gpus().range_of(0x2686)->chip, "AD102");
    EXPECT_EQ(gpus().range_of(0xffff), nullptr);
}

TEST(Drivers, WindowsNumbersRunOnPastTheirBranch) {
    const auto& drivers = embedded_tables().get<DriverTable>();
    EXPECT_EQ(drivers.branch_of(v("582.78"))->number, 580);
    EXPECT_EQ(drivers.branch_of(v("475.14"))->number, 470);
    EXPECT_EQ(drivers.branch_of(v("535.183.01"))->cuda, v("12.2"));
    EXPECT_EQ(drivers.branch_of(v("190.18")), nullptr);
}

TEST(Drivers, ADriverNewerThanTheTableHasNoBranch) {
    const auto& drivers = embedded_tables().get<DriverTable>();
    const int last = drivers.branches.back().number;
    EXPECT_FALSE(drivers.is_newer_than_table({last + 2, 10}));
    EXPECT_TRUE(drivers.is_newer_than_table({last + 10, 10}));
    EXPECT_EQ(drivers.branch_of({last + 10, 10}), nullptr);
}

TEST(Toolkits, AnyVersionOfASeriesFindsItWithItsLowestDriver) {
    const auto& toolkits = embedded_tables().get<ToolkitTable>();
    EXPECT_EQ(toolkits.find(v("12.8.93"))->min_linux_driver, v("570.26"));
    EXPECT_EQ(toolkits.find(v("12.6"))->releases.back().version, v("12.6.3"));
    EXPECT_EQ(toolkits.find(v("12.7")), nullptr);
    EXPECT_EQ(toolkits.floor(12)->branch, 525);
    EXPECT_EQ(toolkits.floor(10), nullptr);
}

TEST(Frameworks, ABuildTakesWhatItsRowLacksFromItsReleaseAndTheDefaults) {
    const FrameworkBuild& build = build_of(framework_named("pytorch"), "2.2.2", "cu118");
    EXPECT_EQ(build.package.str(), "torch==2.2.2");
    EXPECT_EQ(build.companions.front().str(), "torchvision==0.17.2");
    EXPECT_FALSE(build.numpy.allows(v("2.0.0")));
}

TEST(Frameworks, ARowOutranksItsRelease) {
    EXPECT_TRUE(build_of(framework_named("pytorch"), "2.5.1", "cu124").python.allows(v("3.13")));
    EXPECT_FALSE(build_of(framework_named("pytorch"), "2.5.1", "cu124", OsFamily::Windows).python.allows(v("3.13")));
}

TEST(Frameworks, PackagesCarryTheirExtrasAndLocalVersions) {
    EXPECT_EQ(build_of(framework_named("pytorch"), "1.10.2", "cu113").package.str(), "torch==1.10.2+cu113");
    EXPECT_EQ(build_of(framework_named("jax"), "0.6.2", "cuda12").package.str(), "jax[cuda12]==0.6.2");
    EXPECT_EQ(build_of(framework_named("paddle"), "2.6.2", "cu120").package.str(), "paddlepaddle-gpu==2.6.2.post120");
}

TEST(Frameworks, NoBuildNameMeansTheDefaultWheel) {
    EXPECT_EQ(build_of(framework_named("pytorch"), "2.11.0", "").build, "cu130");
    EXPECT_THROW(build_of(framework_named("pytorch"), "2.11.0", "", OsFamily::Windows), std::out_of_range);
}

TEST(Frameworks, AReleaseNewerThanTheTableInheritsNoRow) {
    EXPECT_THROW(build_of(framework_named("pytorch"), "9.0.0", "cu132"), std::out_of_range);
    EXPECT_EQ(build_of(framework_named("xformers"), "0.0.29.post1", "cu121").version, v("0.0.29.post1"));
    EXPECT_EQ(build_of(framework_named("paddle"), "2.6.2.post120", "cu120").version, v("2.6.2"));
}

} // namespace
} // namespace cudacheck::testing
