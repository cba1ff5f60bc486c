#include "cudacheck/app/doctor.hpp"
#include "cudacheck/app/machine_source.hpp"
#include "support/fake_host.hpp"
#include "support/steps.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// An RTX 4090 with CUDA 11.0, which is too old for it and for the GCC that is there.
class Fixes : public ::testing::Test {
protected:
    Fixes() {
        machine.toolkits.items = {
            {.version = v("11.0.221"), .path = "/opt/old", .nvcc = "/opt/old/bin/nvcc", .active = true}};
        machine.compilers = {{{.version = v("13.2.0"), .path = "/usr/bin/gcc", .is_default = true}}, true};
    }

    std::string fix_of(FindingId id) const {
        const Diagnosis diagnosis = diagnose(context, machine, {.toolkit = true}, {});
        const Finding* finding = find_first(diagnosis.findings, [&](const Finding& one) { return one.id == id; });
        return finding != nullptr ? script_lines(finding->fix) : "no such finding";
    }

    FakeHost host;
    Context context{host, embedded_tables()};
    Machine machine = load_machine(context, {.os = "ubuntu24.04", .gpus = {"RTX 4090"}, .driver = "580.95.05"}).machine;
};

TEST_F(Fixes, NoCompilerIsFetchedForAToolkitThatAnotherFixReplaces) {
    EXPECT_THAT(fix_of(FindingId::ToolkitTooOldForGpu), HasSubstr("cuda-toolkit-13-0"));
    EXPECT_EQ(fix_of(FindingId::HostCompilerUnsupported), fix_of(FindingId::ToolkitTooOldForGpu));
}

TEST_F(Fixes, AToolkitThatIsToBeReplacedIsNotPutOnThePath) {
    machine.toolkits.items[0].active = false;
    EXPECT_THAT(fix_of(FindingId::ToolkitNotOnPath), AllOf(HasSubstr("cuda-13.0/bin"), Not(HasSubstr("/opt/old"))));
}

TEST_F(Fixes, AFittingToolkitThatIsThereIsTakenInPlaceOfADownload) {
    machine.toolkits.items.push_back({.version = v("12.8.93"), .path = "/opt/new", .nvcc = "/opt/new/bin/nvcc"});
    EXPECT_THAT(fix_of(FindingId::ToolkitTooOldForGpu),
                AllOf(HasSubstr("PATH=/opt/new/bin"), Not(HasSubstr("apt-get"))));
}

} // namespace
} // namespace cudacheck::testing
