#include "cudacheck/model/visible_devices.hpp"

#include <gtest/gtest.h>

namespace cudacheck {
namespace {

using Fault = DeviceChoice::Fault;

const std::string uuid = "GPU-cafe8e8b-771c-b23f-5a5b-214226be0de4";

Inventory<Gpu> one_gpu() { return {{{.uuid = uuid, .mig_mode = false}}, true}; }

// Each of these values was tried on a real driver.
TEST(VisibleDevices, AreReadAsLooselyAsTheDriverReadsThem) {
    for (const std::string& value : std::vector<std::string>{"0",         "0,7",
                                                             "0,-1",      " 0",
                                                             "0,",        "00",
                                                             "+0",        "-0",
                                                             "0abc",      "0.5",
                                                             "0;1",       "0,7,0",
                                                             "0,,0",      "4294967296",
                                                             uuid,        "GPU-c",
                                                             "GPU-CAFE",  "0," + uuid,
                                                             uuid + ",0", uuid + ",GPU-ffff",
                                                             uuid + " ",  "MIG-" + uuid.substr(4)}) {
        const DeviceChoice choice = choose_devices(value, "", one_gpu());
        EXPECT_EQ(choice.devices.size(), 1U) << value;
        EXPECT_EQ(choice.fault, Fault::None) << value;
    }
}

TEST(VisibleDevices, AreNoneAfterABadFirstEntryOrARepeat) {
    const std::pair<std::string, Fault> cases[] = {{" ", Fault::Empty},
                                                   {"3", Fault::NoSuchGpu},
                                                   {"7,0", Fault::NoSuchGpu},
                                                   {"-1", Fault::NoSuchGpu},
                                                   {"GPU-ffff," + uuid, Fault::NoSuchGpu},
                                                   {"MIG-" + uuid + "/1/0", Fault::NoSuchGpu},
                                                   {"all", Fault::Malformed},
                                                   {",0", Fault::Malformed},
                                                   {"cuda:0", Fault::Malformed},
                                                   {"GPU-", Fault::Malformed},
                                                   {" " + uuid, Fault::Malformed},
                                                   {"gpu-cafe", Fault::Malformed},
                                                   {"0, 0", Fault::Repeated},
                                                   {"0,0,7", Fault::Repeated},
                                                   {uuid + "," + uuid, Fault::Repeated}};
    for (const auto& [value, fault] : cases) {
        const DeviceChoice choice = choose_devices(value, "", one_gpu());
        EXPECT_TRUE(choice.devices.empty()) << value;
        EXPECT_EQ(choice.fault, fault) << value;
    }
}

TEST(VisibleDevices, AreNotFaultedForWhatWasNotSeen) {
    EXPECT_FALSE(choose_devices("3", "", {}).certain);
    EXPECT_FALSE(choose_devices("GPU-ffff", "", {{Gpu{}}, true}).certain);
    EXPECT_EQ(choose_devices("-1", "", {}).fault, Fault::NoSuchGpu);
}

TEST(VisibleDevices, AreNumberedNewestFirstUnlessTheBusOrderIsAskedFor) {
    const Inventory<Gpu> gpus{{{.capability = ComputeCapability{6, 1}}, {.capability = ComputeCapability{8, 9}}}, true};
    EXPECT_EQ(choose_devices("0", "", gpus).devices.at(0).gpu, 1U);
    EXPECT_EQ(choose_devices("0", "PCI_BUS_ID", gpus).devices.at(0).gpu, 0U);
}

} // namespace
} // namespace cudacheck
